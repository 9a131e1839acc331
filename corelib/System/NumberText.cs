// The overloads of parsing and formatting that take a span, a style or a culture.
using System.Globalization;

namespace System;

public readonly partial struct SByte : IParsable<sbyte>, ISpanFormattable
{
    public static sbyte Parse(string s, IFormatProvider provider) => Parse(s);
    public static sbyte Parse(string s, NumberStyles style) => Parse(Number.Plain(s, style, 8, true));
    public static sbyte Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static sbyte Parse(ReadOnlySpan<char> s, IFormatProvider provider) => Parse(s.ToString());
    public static sbyte Parse(ReadOnlySpan<char> s, NumberStyles style, IFormatProvider provider) => Parse(s.ToString(), style);
    public static bool TryParse(ReadOnlySpan<char> s, out sbyte result) => TryParse(s.ToString(), out result);
    public static bool TryParse(string s, IFormatProvider provider, out sbyte result) => TryParse(s, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out sbyte result) => TryParse(Number.Plain(s, style, 8, true), out result);
    public bool TryFormat(Span<char> destination, out int charsWritten, ReadOnlySpan<char> format, IFormatProvider provider) =>
        Number.TryWrite(ToString(format.ToString()), destination, out charsWritten);
}

public readonly partial struct Byte : IParsable<byte>, ISpanFormattable
{
    public static byte Parse(string s, IFormatProvider provider) => Parse(s);
    public static byte Parse(string s, NumberStyles style) => Parse(Number.Plain(s, style, 8, false));
    public static byte Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static byte Parse(ReadOnlySpan<char> s, IFormatProvider provider) => Parse(s.ToString());
    public static byte Parse(ReadOnlySpan<char> s, NumberStyles style, IFormatProvider provider) => Parse(s.ToString(), style);
    public static bool TryParse(ReadOnlySpan<char> s, out byte result) => TryParse(s.ToString(), out result);
    public static bool TryParse(string s, IFormatProvider provider, out byte result) => TryParse(s, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out byte result) => TryParse(Number.Plain(s, style, 8, false), out result);
    public bool TryFormat(Span<char> destination, out int charsWritten, ReadOnlySpan<char> format, IFormatProvider provider) =>
        Number.TryWrite(ToString(format.ToString()), destination, out charsWritten);
}

public readonly partial struct Int16 : IParsable<short>, ISpanFormattable
{
    public static short Parse(string s, IFormatProvider provider) => Parse(s);
    public static short Parse(string s, NumberStyles style) => Parse(Number.Plain(s, style, 16, true));
    public static short Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static short Parse(ReadOnlySpan<char> s, IFormatProvider provider) => Parse(s.ToString());
    public static short Parse(ReadOnlySpan<char> s, NumberStyles style, IFormatProvider provider) => Parse(s.ToString(), style);
    public static bool TryParse(ReadOnlySpan<char> s, out short result) => TryParse(s.ToString(), out result);
    public static bool TryParse(string s, IFormatProvider provider, out short result) => TryParse(s, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out short result) => TryParse(Number.Plain(s, style, 16, true), out result);
    public bool TryFormat(Span<char> destination, out int charsWritten, ReadOnlySpan<char> format, IFormatProvider provider) =>
        Number.TryWrite(ToString(format.ToString()), destination, out charsWritten);
}

public readonly partial struct UInt16 : IParsable<ushort>, ISpanFormattable
{
    public static ushort Parse(string s, IFormatProvider provider) => Parse(s);
    public static ushort Parse(string s, NumberStyles style) => Parse(Number.Plain(s, style, 16, false));
    public static ushort Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static ushort Parse(ReadOnlySpan<char> s, IFormatProvider provider) => Parse(s.ToString());
    public static ushort Parse(ReadOnlySpan<char> s, NumberStyles style, IFormatProvider provider) => Parse(s.ToString(), style);
    public static bool TryParse(ReadOnlySpan<char> s, out ushort result) => TryParse(s.ToString(), out result);
    public static bool TryParse(string s, IFormatProvider provider, out ushort result) => TryParse(s, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out ushort result) => TryParse(Number.Plain(s, style, 16, false), out result);
    public bool TryFormat(Span<char> destination, out int charsWritten, ReadOnlySpan<char> format, IFormatProvider provider) =>
        Number.TryWrite(ToString(format.ToString()), destination, out charsWritten);
}

public readonly partial struct Int32 : IParsable<int>, ISpanFormattable
{
    public static int Parse(string s, IFormatProvider provider) => Parse(s);
    public static int Parse(string s, NumberStyles style) => Parse(Number.Plain(s, style, 32, true));
    public static int Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static int Parse(ReadOnlySpan<char> s, IFormatProvider provider) => Parse(s.ToString());
    public static int Parse(ReadOnlySpan<char> s, NumberStyles style, IFormatProvider provider) => Parse(s.ToString(), style);
    public static bool TryParse(ReadOnlySpan<char> s, out int result) => TryParse(s.ToString(), out result);
    public static bool TryParse(string s, IFormatProvider provider, out int result) => TryParse(s, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out int result) => TryParse(Number.Plain(s, style, 32, true), out result);
    public bool TryFormat(Span<char> destination, out int charsWritten, ReadOnlySpan<char> format, IFormatProvider provider) =>
        Number.TryWrite(ToString(format.ToString()), destination, out charsWritten);
}

public readonly partial struct UInt32 : IParsable<uint>, ISpanFormattable
{
    public static uint Parse(string s, IFormatProvider provider) => Parse(s);
    public static uint Parse(string s, NumberStyles style) => Parse(Number.Plain(s, style, 32, false));
    public static uint Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static uint Parse(ReadOnlySpan<char> s, IFormatProvider provider) => Parse(s.ToString());
    public static uint Parse(ReadOnlySpan<char> s, NumberStyles style, IFormatProvider provider) => Parse(s.ToString(), style);
    public static bool TryParse(ReadOnlySpan<char> s, out uint result) => TryParse(s.ToString(), out result);
    public static bool TryParse(string s, IFormatProvider provider, out uint result) => TryParse(s, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out uint result) => TryParse(Number.Plain(s, style, 32, false), out result);
    public bool TryFormat(Span<char> destination, out int charsWritten, ReadOnlySpan<char> format, IFormatProvider provider) =>
        Number.TryWrite(ToString(format.ToString()), destination, out charsWritten);
}

public readonly partial struct Int64 : IParsable<long>, ISpanFormattable
{
    public static long Parse(string s, IFormatProvider provider) => Parse(s);
    public static long Parse(string s, NumberStyles style) => Parse(Number.Plain(s, style, 64, true));
    public static long Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static long Parse(ReadOnlySpan<char> s, IFormatProvider provider) => Parse(s.ToString());
    public static long Parse(ReadOnlySpan<char> s, NumberStyles style, IFormatProvider provider) => Parse(s.ToString(), style);
    public static bool TryParse(ReadOnlySpan<char> s, out long result) => TryParse(s.ToString(), out result);
    public static bool TryParse(string s, IFormatProvider provider, out long result) => TryParse(s, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out long result) => TryParse(Number.Plain(s, style, 64, true), out result);
    public bool TryFormat(Span<char> destination, out int charsWritten, ReadOnlySpan<char> format, IFormatProvider provider) =>
        Number.TryWrite(ToString(format.ToString()), destination, out charsWritten);
}

public readonly partial struct UInt64 : IParsable<ulong>, ISpanFormattable
{
    public static ulong Parse(string s, IFormatProvider provider) => Parse(s);
    public static ulong Parse(string s, NumberStyles style) => Parse(Number.Plain(s, style, 64, false));
    public static ulong Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static ulong Parse(ReadOnlySpan<char> s, IFormatProvider provider) => Parse(s.ToString());
    public static ulong Parse(ReadOnlySpan<char> s, NumberStyles style, IFormatProvider provider) => Parse(s.ToString(), style);
    public static bool TryParse(ReadOnlySpan<char> s, out ulong result) => TryParse(s.ToString(), out result);
    public static bool TryParse(string s, IFormatProvider provider, out ulong result) => TryParse(s, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out ulong result) => TryParse(Number.Plain(s, style, 64, false), out result);
    public bool TryFormat(Span<char> destination, out int charsWritten, ReadOnlySpan<char> format, IFormatProvider provider) =>
        Number.TryWrite(ToString(format.ToString()), destination, out charsWritten);
}

public readonly partial struct Single : IParsable<float>, ISpanFormattable
{
    public static float Parse(string s, IFormatProvider provider) => Parse(s);
    public static float Parse(string s, NumberStyles style) => Parse(s);
    public static float Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static float Parse(ReadOnlySpan<char> s, IFormatProvider provider) => Parse(s.ToString());
    public static float Parse(ReadOnlySpan<char> s, NumberStyles style, IFormatProvider provider) => Parse(s.ToString(), style);
    public static bool TryParse(ReadOnlySpan<char> s, out float result) => TryParse(s.ToString(), out result);
    public static bool TryParse(string s, IFormatProvider provider, out float result) => TryParse(s, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out float result) => TryParse(s, out result);
    public bool TryFormat(Span<char> destination, out int charsWritten, ReadOnlySpan<char> format, IFormatProvider provider) =>
        Number.TryWrite(ToString(format.ToString()), destination, out charsWritten);
}

public readonly partial struct Double : IParsable<double>, ISpanFormattable
{
    public static double Parse(string s, IFormatProvider provider) => Parse(s);
    public static double Parse(string s, NumberStyles style) => Parse(s);
    public static double Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static double Parse(ReadOnlySpan<char> s, IFormatProvider provider) => Parse(s.ToString());
    public static double Parse(ReadOnlySpan<char> s, NumberStyles style, IFormatProvider provider) => Parse(s.ToString(), style);
    public static bool TryParse(ReadOnlySpan<char> s, out double result) => TryParse(s.ToString(), out result);
    public static bool TryParse(string s, IFormatProvider provider, out double result) => TryParse(s, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out double result) => TryParse(s, out result);
    public bool TryFormat(Span<char> destination, out int charsWritten, ReadOnlySpan<char> format, IFormatProvider provider) =>
        Number.TryWrite(ToString(format.ToString()), destination, out charsWritten);
}
