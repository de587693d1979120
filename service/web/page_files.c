/* page_files.c - the files of page/, which the assembler takes in as they are. */
#include "service/web/page_files.h"

#include "base/compiler.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `symbol` is being declared */
#define EMBED(symbol, file)                                                                        \
    extern const char symbol[] __attribute__((visibility("hidden")));                              \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"service/web/page/" file "\"\n"          \
            ".byte 0\n.popsection")
/* NOLINTEND(bugprone-macro-parentheses) */

#define SCRIPT "text/javascript; charset=utf-8"

EMBED(skep_page_index, "index.html");
EMBED(skep_page_style, "style.css");
EMBED(skep_page_icon, "icon.svg");
EMBED(skep_page_main, "main.js");
EMBED(skep_page_elements, "elements.js");
EMBED(skep_page_formats, "formats.js");
EMBED(skep_page_charts, "charts.js");
EMBED(skep_page_tables, "tables.js");
EMBED(skep_page_query, "query.js");
EMBED(skep_page_plan, "plan.js");

static const SkepPageFile files[] = {
    { "/", "text/html; charset=utf-8", skep_page_index },
    { "/style.css", "text/css; charset=utf-8", skep_page_style },
    { "/icon.svg", "image/svg+xml", skep_page_icon },
    { "/main.js", SCRIPT, skep_page_main },
    { "/elements.js", SCRIPT, skep_page_elements },
    { "/formats.js", SCRIPT, skep_page_formats },
    { "/charts.js", SCRIPT, skep_page_charts },
    { "/tables.js", SCRIPT, skep_page_tables },
    { "/query.js", SCRIPT, skep_page_query },
    { "/plan.js", SCRIPT, skep_page_plan },
};

const SkepPageFile *skep_page_file_find(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (strcmp(files[i].path, path) == 0)
            return &files[i];
    }
    return NULL;
}
