/* sandbox.c - the file layer reaches what it was allowed to, and nothing else. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "storage/fs/fs.h"
#include "unit/statements.h"
#include "unit/suites.h"

#define SUCCESS (-1)

static SkepArena *arena;
static SkepFileSystem *fs;
static const char *root;

static const char *at(const char *relative)
{
    return skep_arena_printf(arena, "%s/%s", root, relative);
}

static void put_file(const char *relative)
{
    g_autofree char *folder = g_path_get_dirname(at(relative));
    ck_assert_int_eq(g_mkdir_with_parents(folder, 0700), 0);
    ck_assert(g_file_set_contents_full(at(relative), "honey", -1, 0, 0600, NULL));
}

static void set_up(void)
{
    arena = skep_arena_new(NULL);
    root = skep_arena_own(arena, g_dir_make_tmp("skep-unit-XXXXXX", NULL), g_free);
    const char *files[] = { "read/a.txt",  "read/b.csv",       "read/sub/c.txt", "reader/x",
                            "write/d.txt", "write/private/db", "outside/secret" };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        put_file(files[i]);
    fs = skep_fs_new(
        skep_arena_own(arena, skep_settings_new(NULL), (GDestroyNotify) skep_settings_free));
    ck_assert(skep_fs_allow(fs, at("read"), false, NULL));
    ck_assert(skep_fs_allow(fs, at("write"), true, NULL));
    ck_assert(skep_fs_deny(fs, at("write/private"), NULL));
}

static void tear_down(void)
{
    skep_fs_free(fs);
    skep_test_remove_folder(root);
    skep_arena_free(arena);
}

static int code_of(const GError *error)
{
    return error == NULL ? SUCCESS : error->code;
}

static int try_reading(const char *path)
{
    g_autoptr(GError) error = NULL;
    skep_file_close(skep_fs_open(fs, path, &error));
    return code_of(error);
}

static int try_creating(const char *path)
{
    g_autoptr(GError) error = NULL;
    skep_output_file_close(skep_fs_create(fs, path, &error));
    return code_of(error);
}

static int try_removing(const char *path)
{
    g_autoptr(GError) error = NULL;
    skep_fs_remove(fs, path, true, &error);
    return code_of(error);
}

static const char *glob(const char *pattern)
{
    SkepFileStatusList matches;
    ck_assert(skep_fs_glob(fs, arena, at(pattern), &matches, NULL));
    const char *names = "";
    for (size_t i = 0; i < matches.n; i++)
        names = skep_arena_printf(arena, "%s%s", names, strrchr(matches.items[i].path, '/'));
    return names;
}

START_TEST(reads_only_inside_allowed_folders)
{
    ck_assert_int_eq(try_reading(at("read/a.txt")), SUCCESS);
    ck_assert_int_eq(try_reading(skep_arena_printf(arena, "file://%s", at("write/d.txt"))),
                     SUCCESS);
    ck_assert_int_eq(try_reading(at("read/none")), SKEP_ERROR_PATH_NOT_FOUND);
    ck_assert_int_eq(try_reading(at("outside/secret")), SKEP_ERROR_PATH_NOT_ALLOWED);
    ck_assert_int_eq(try_reading(at("outside/none")), SKEP_ERROR_PATH_NOT_ALLOWED);
    ck_assert_int_eq(try_reading(at("reader/x")), SKEP_ERROR_PATH_NOT_ALLOWED);
    ck_assert_int_eq(try_reading(at("read/../outside/secret")), SKEP_ERROR_PATH_NOT_ALLOWED);
    ck_assert_int_eq(try_reading(at("write/private/db")), SKEP_ERROR_PATH_NOT_ALLOWED);
    ck_assert_int_eq(try_reading("read/a.txt"), SKEP_ERROR_INVALID_ARGUMENT);
}
END_TEST

START_TEST(judges_a_link_by_where_it_leads)
{
    ck_assert_int_eq(symlink(at("outside"), at("write/out")), 0);
    ck_assert_int_eq(symlink(at("read/a.txt"), at("write/in")), 0);
    ck_assert_int_eq(symlink(at("outside/new"), at("write/dangling")), 0);
    ck_assert_int_eq(try_reading(at("write/in")), SUCCESS);
    ck_assert_int_eq(try_reading(at("write/out/secret")), SKEP_ERROR_PATH_NOT_ALLOWED);
    ck_assert_int_eq(try_creating(at("write/out/new")), SKEP_ERROR_PATH_NOT_ALLOWED);
    ck_assert_int_eq(try_creating(at("write/dangling")), SKEP_ERROR_PATH_ALREADY_EXISTS);
    ck_assert_int_eq(try_removing(at("write/out/secret")), SKEP_ERROR_PATH_NOT_ALLOWED);
    ck_assert_int_eq(try_removing(at("write/out")), SUCCESS);
    ck_assert(g_file_test(at("outside/secret"), G_FILE_TEST_EXISTS));
}
END_TEST

START_TEST(changes_only_writable_folders)
{
    ck_assert_int_eq(try_creating(at("write/new")), SUCCESS);
    ck_assert_int_eq(try_creating(at("write/new")), SKEP_ERROR_PATH_ALREADY_EXISTS);
    ck_assert_int_eq(try_creating(at("read/new")), SKEP_ERROR_PATH_NOT_ALLOWED);
    ck_assert_int_eq(try_removing(at("read/a.txt")), SKEP_ERROR_PATH_NOT_ALLOWED);
    ck_assert_int_eq(try_removing(at("write")), SKEP_ERROR_PATH_NOT_ALLOWED);
    ck_assert_int_eq(try_removing(at("write/private")), SKEP_ERROR_PATH_NOT_ALLOWED);
    ck_assert(!skep_fs_rename(fs, at("write/new"), at("write/d.txt"), NULL));
    ck_assert(!skep_fs_rename(fs, at("write/new"), at("outside/new"), NULL));
    ck_assert(skep_fs_make_directories(fs, at("write/p/q"), NULL));
    ck_assert(skep_fs_rename(fs, at("write/new"), at("write/p/q/new"), NULL));
    ck_assert_int_eq(try_removing(at("write/p")), SUCCESS);
    ck_assert(!g_file_test(at("write/p"), G_FILE_TEST_EXISTS));
}
END_TEST

START_TEST(does_not_wait_on_a_pipe)
{
    ck_assert_int_eq(mkfifo(at("read/pipe"), 0600), 0);
    ck_assert_int_eq(try_reading(at("read/pipe")), SKEP_ERROR_IO_ERROR);
}
END_TEST

START_TEST(matches_globs)
{
    ck_assert_str_eq(glob("read/*"), "/a.txt/b.csv/sub");
    ck_assert_str_eq(glob("read/?.{csv,txt,t*}"), "/a.txt/b.csv");
    ck_assert_str_eq(glob("read/[^a].csv"), "/b.csv");
    ck_assert_str_eq(glob("read/*/*.txt"), "/c.txt");
    ck_assert_str_eq(glob("read/none/*"), "");
}
END_TEST

Suite *skep_sandbox_suite(void)
{
    TCase *tests = tcase_create("sandbox");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, reads_only_inside_allowed_folders);
    tcase_add_test(tests, judges_a_link_by_where_it_leads);
    tcase_add_test(tests, changes_only_writable_folders);
    tcase_add_test(tests, does_not_wait_on_a_pipe);
    tcase_add_test(tests, matches_globs);
    Suite *suite = suite_create("sandbox");
    suite_add_tcase(suite, tests);
    return suite;
}
