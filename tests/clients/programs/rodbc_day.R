# R's RODBC package reads and writes the DSN `skep`. It prints what it saw, a line for each thing.
library(RODBC)

say <- function(name, values) cat(name, "=", paste(values, collapse = "|"), "\n", sep = "")
digest <- function(bytes) {
    file <- tempfile()
    writeBin(bytes, file)
    tools::md5sum(file)
}

channel <- odbcDriverConnect("DSN=skep", colQuote = "`")
say("tables", sqlTables(channel)$TABLE_NAME)
say("columns", sqlColumns(channel, "specimens")$COLUMN_NAME)
specimens <- sqlQuery(channel, "SELECT * FROM specimens ORDER BY id", as.is = TRUE)
specimens$raw <- sapply(unclass(specimens$raw), paste, collapse = "")
say("values", specimens[1, ])
say("nulls", specimens[2, ])
say("long", nchar(sqlQuery(channel, "SELECT repeat('x', 60000) AS words")$words))
written <- data.frame(n = 1:3, said = c("it's \\", "\U0001f41d", NA), share = c(0.5, NA, 2))
sqlSave(channel, written, rownames = FALSE)
say("read_back", all.equal(sqlQuery(channel, "SELECT * FROM written ORDER BY n"), written))
sqlDrop(channel, "written")
close(channel)

# RODBC's buffers for text end at 65,535 bytes. Those for bytes are as large as it is told.
channel <- odbcDriverConnect("DSN=skep;StringColumnLength=20000000", rows_at_time = 1)
say("novel", digest(sqlQuery(channel, "SELECT binary(words) AS raw FROM novels")$raw[[1]]))
close(channel)
