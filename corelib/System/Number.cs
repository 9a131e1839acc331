namespace System;

/// Formatting and parsing for all numeric types, in the invariant culture.
static class Number
{
    /// `bits` is the width at which a negative number shows in hexadecimal and binary.
    [MethodImpl(InternalCall)] internal static extern string FormatSigned(long value, string format, int bits);
    [MethodImpl(InternalCall)] internal static extern string FormatUnsigned(ulong value, string format);
    [MethodImpl(InternalCall)] internal static extern string FormatSingle(float value, string format);
    [MethodImpl(InternalCall)] internal static extern string FormatDouble(double value, string format);
    [MethodImpl(InternalCall)] internal static extern bool TryParseSingle(string text, out float value);
    [MethodImpl(InternalCall)] internal static extern bool TryParseDouble(string text, out double value);

    enum Parsed { Done, Malformed, OutOfRange }
    [MethodImpl(InternalCall)] static extern Parsed ParseInteger(string text, long min, ulong max, out long value);

    internal static long Parse(string text, long min, ulong max, string typeName) => ParseInteger(text, min, max, out long value) switch
    {
        Parsed.Done => value,
        Parsed.Malformed => throw BadFormat(text),
        _ => throw new OverflowException("Value was either too large or too small for " + typeName + "."),
    };

    internal static bool TryParse<T>(string text, long min, ulong max, out T result)
    {
        bool done = ParseInteger(text, min, max, out long value) == Parsed.Done;
        result = Unsafe.As<long, T>(ref value);
        return done;
    }

    internal static Exception BadFormat(string s) =>
        s == null ? new ArgumentNullException(nameof(s)) : new FormatException("The input string '" + s + "' was not in a correct format.");

    internal static int Compare<T>(T value, object other) where T : IComparable<T> =>
        other == null ? 1 : other is T same ? value.CompareTo(same) : throw new ArgumentException("Object must be of type " + typeof(T).Name + ".");
}
