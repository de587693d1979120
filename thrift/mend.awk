# Mends three mistakes in the C that Thrift 0.17 generates. It is given the same file twice: the
# first pass looks ahead, and the second writes.
#
# 1. `finalize` does not chain to the parent class, so every object leaks.
# 2. A binary field that comes twice is freed with g_free(), though it is a GByteArray.
# 3. A container's elements are read as the IDL's type, whatever the message says they are. The
#    reader would then lose step with the scanner that has checked the message.

function type_read_by(line) {
    if (line ~ /thrift_struct_read/)
        return "T_STRUCT"
    sub(/.*thrift_protocol_read_/, "", line)
    sub(/[ _].*/, "", line)
    return line == "binary" ? "T_STRING" : "T_" toupper(line)
}

function expect(variable) {
    awaited[++n_awaited] = variable
    container_line[n_awaited] = FNR
}

NR == FNR && /g_free ?\(this_object->/ { freed_at = FNR }
NR == FNR && /thrift_protocol_read_binary/ && FNR - freed_at < 6 { frees_bytes[freed_at] = 1 }
NR == FNR && /thrift_(struct|protocol)_read/ && !/_end / && n_awaited > 0 {
    at = container_line[n_awaited]
    mismatch[at] = mismatch[at] " || " awaited[n_awaited--] " != " type_read_by($0)
}
NR == FNR && /thrift_protocol_read_(list|set)_begin/ { expect("element_type") }
NR == FNR && /thrift_protocol_read_map_begin/ { expect("value_type"); expect("key_type") }
NR == FNR { next }

FNR in frees_bytes { sub(/g_free/, "g_byte_array_unref") }
/_finalize \(GObject/ { in_finalize = 1 }
in_finalize && /^}/ {
    print "  G_OBJECT_CLASS (g_type_class_peek (THRIFT_TYPE_STRUCT))->finalize (object);"
    in_finalize = 0
}
{ print }
(FNR - 1) in mismatch {
    print "if (size > 0 && (0" mismatch[FNR - 1] ")) {"
    print "  g_set_error (error, THRIFT_PROTOCOL_ERROR, THRIFT_PROTOCOL_ERROR_INVALID_DATA,"
    print "               \"wrong type of elements\");"
    print "  return -1;"
    print "}"
}
