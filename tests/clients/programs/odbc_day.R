# R's odbc package reads and writes the DSN `skep`. It prints what it saw as JSON.
library(DBI)

connection <- dbConnect(odbc::odbc(), "skep", bigint = "character")
specimens <- dbGetQuery(connection, "SELECT * FROM specimens ORDER BY id")
specimens$raw <- sapply(specimens$raw, function(bytes) {
    if (is.null(bytes)) NA else paste(bytes, collapse = "")
})
for (name in c("moment", "clock"))
    specimens[[name]] <- format(specimens[[name]], "%F %H:%M:%OS3")

novel <- tempfile()
writeBin(charToRaw(dbReadTable(connection, "novels")$words), novel)

written <- data.frame(n = 1:3, said = c("it's \\", "\U0001f41d", NA), share = c(0.5, NA, 2),
                      sure = c(TRUE, FALSE, NA), day = as.Date(c("2020-02-29", NA, "1970-01-01")))
dbWriteTable(connection, "written", written, field.types = c(sure = "BOOLEAN"))
read_back <- dbGetQuery(connection, "SELECT * FROM written WHERE n > ? ORDER BY n", params = 0L)
dbRemoveTable(connection, "written")

seen <- list(tables = dbListTables(connection), columns = dbListFields(connection, "specimens"),
             specimens = specimens, novel = unname(tools::md5sum(novel)),
             read_back = all.equal(read_back, written))
cat(jsonlite::toJSON(seen, na = "null", digits = NA, auto_unbox = TRUE), "\n")
dbDisconnect(connection)
