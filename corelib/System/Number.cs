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
        _ => throw TooLargeFor(typeName),
    };

    internal static bool TryParse<T>(string text, long min, ulong max, out T result)
    {
        bool done = ParseInteger(text, min, max, out long value) == Parsed.Done;
        result = Unsafe.As<long, T>(ref value);
        return done;
    }

    /// Rewrites an integer in another style as plain decimal. What is malformed stays so.
    internal static string Plain(string text, Globalization.NumberStyles style, int bits, bool isSigned)
    {
        int radix = (style & Globalization.NumberStyles.AllowHexSpecifier) != 0 ? 16 : (style & Globalization.NumberStyles.AllowBinarySpecifier) != 0 ? 2 : 10;
        if (radix == 10) return (style & Globalization.NumberStyles.AllowThousands) != 0 ? text?.Replace(",", "") : text;
        if (!TryDigits(text.AsSpan().Trim(), radix, out ulong value)) return text + "?";
        return isSigned && value >> bits - 1 == 1 ? ((long)value | -1L << bits - 1).ToString() : value.ToString();
    }

    internal static bool TryDigits(ReadOnlySpan<char> digits, int radix, out ulong value)
    {
        value = 0;
        foreach (char c in digits)
        {
            int digit = "0123456789abcdef".IndexOf(char.ToLower(c));
            if ((uint)digit >= radix || value > (ulong.MaxValue - (uint)digit) / (uint)radix) return false;
            value = value * (uint)radix + (uint)digit;
        }
        return !digits.IsEmpty;
    }

    internal static bool TryWrite(string text, Span<char> destination, out int charsWritten)
    {
        charsWritten = text.TryCopyTo(destination) ? text.Length : 0;
        return charsWritten == text.Length;
    }

    /// Any type that generic math knows.
    internal static double ToDouble(object value) => value is Half half ? (double)half : Convert.ToDouble(value);

    internal static Exception TooLargeFor(string typeName) => new OverflowException("Value was either too large or too small for " + typeName + ".");

    internal static Exception BadFormat(string s) =>
        s == null ? new ArgumentNullException(nameof(s)) : new FormatException("The input string '" + s + "' was not in a correct format.");

    internal static int Compare<T>(T value, object other) where T : IComparable<T> =>
        other == null ? 1 : other is T same ? value.CompareTo(same) : throw new ArgumentException("Object must be of type " + typeof(T).Name + ".");
}
