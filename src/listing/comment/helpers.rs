//! What the runtime's helpers are for.

/// `name` is as a listing prints it, with `CORINFO_HELP_`.
pub(super) fn purpose(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix("CORINFO_HELP_")? {
        "UNBOX_NULLABLE" => "unbox null or a boxed value into a Nullable",
        "USER_BREAKPOINT" => "stop in the debugger",
        "VIRTUAL_FUNC_PTR" => "find the override that this object's class uses",
        "FLTREM" => "remainder of two floats, which no instruction gives",
        "DBLREM" => "remainder of two doubles, which no instruction gives",
        "DBL2INT_OVF" => "convert a double to int, or throw OverflowException",
        "DBL2UINT_OVF" => "convert a double to uint, or throw OverflowException",
        "DBL2LNG_OVF" => "convert a double to long, or throw OverflowException",
        "DBL2ULNG_OVF" => "convert a double to ulong, or throw OverflowException",
        "MEMSET" => "fill memory with a byte",
        "MEMZERO" => "zero a block of memory",
        "MEMCPY" => "copy a block of memory",
        _ => return None,
    })
}
