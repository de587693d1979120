AC_PREREQ([2.71])
AC_INIT([Skep], [0.1.0], [], [skep])
AC_CONFIG_SRCDIR([service/main.c])
AC_CONFIG_AUX_DIR([build-aux/automake])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Werror -Wno-portability])
AM_SILENT_RULES([yes])

dnl Kernels rely on the vectoriser, which needs -O3.
: "${CFLAGS=-O3 -g1}"
AC_PROG_CC
: "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_RANLIB

AC_PATH_PROG([THRIFT], [thrift])
AS_IF([test -z "$THRIFT"], [AC_MSG_ERROR([The Thrift compiler is missing. Install thrift-compiler.])])
AC_ARG_VAR([PYTHON], [the Python that runs the tests; it needs the thrift module])
: "${PYTHON=/usr/bin/python3}"

PKG_CHECK_MODULES([ENGINE], [glib-2.0 >= 2.74 sqlite3 snappy libzstd liblz4 libdeflate zlib
    libbrotlidec libbrotlienc libxxhash libpcre2-8 yajl libcrypto icu-uc icu-i18n libxml-2.0
    libcurl >= 7.84])
PKG_CHECK_MODULES([SERVICE], [gobject-2.0 thrift_c_glib libevent libevent_pthreads libsystemd
    libssl krb5-gssapi libcrypt pam ldap lber])
PKG_CHECK_MODULES([EDITLINE], [libedit])
PKG_CHECK_MODULES([ODBC], [odbcinst gobject-2.0 thrift_c_glib libevent openssl krb5-gssapi])
PKG_CHECK_MODULES([CHECK], [check])
AC_CHECK_LIB([bz2], [BZ2_bzDecompress], [], [AC_MSG_ERROR([libbz2 is missing. Install libbz2-dev.])])
AC_CHECK_LIB([http_parser], [http_status_str],
    [SERVICE_LIBS="$SERVICE_LIBS -lhttp_parser" ODBC_LIBS="$ODBC_LIBS -lhttp_parser"],
    [AC_MSG_ERROR([http-parser is missing. Install libhttp-parser-dev.])])
AC_CHECK_LIB([zookeeper_mt], [zookeeper_init],
    [SERVICE_LIBS="$SERVICE_LIBS -lzookeeper_mt" ODBC_LIBS="$ODBC_LIBS -lzookeeper_mt"],
    [AC_MSG_ERROR([ZooKeeper's client is missing. Install libzookeeper-mt-dev.])])
AC_SEARCH_LIBS([pow], [m])

dnl Libraries' headers count as the system's, so that warnings are about Skep's code alone.
LIBRARY_CPPFLAGS=$(echo " $ENGINE_CFLAGS $SERVICE_CFLAGS $CHECK_CFLAGS" | sed 's/ -I/ -isystem /g')
AC_SUBST([LIBRARY_CPPFLAGS])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

# Neither sanitizer sees a variable that was never set, so it gets a value that does harm.
memory_checks="-fsanitize=address,undefined -fno-sanitize-recover=all -ftrivial-auto-var-init=pattern"
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [AC_SUBST([SANITIZERS], [$memory_checks])])

AC_ARG_ENABLE([thread-sanitizer],
    [AS_HELP_STRING([--enable-thread-sanitizer], [build with ThreadSanitizer])])
AS_IF([test "$enable_thread_sanitizer" = yes], [SANITIZERS=-fsanitize=thread])
AM_CONDITIONAL([THREAD_SANITIZER], [test "$enable_thread_sanitizer" = yes])

AC_ARG_ENABLE([fuzzers],
    [AS_HELP_STRING([--enable-fuzzers], [instrument for libFuzzer, ASan and UBSan; needs CC=clang])])
AS_IF([test "$enable_fuzzers" = yes],
      [SANITIZERS="-fsanitize=fuzzer-no-link $memory_checks"])
AM_CONDITIONAL([FUZZERS], [test "$enable_fuzzers" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
