// Integers in other bases, and bytes as hexadecimal or Base64.
using System.Collections.Generic;

namespace System;

public static partial class Convert
{
    const string Base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const int Base64LineLength = 76;

    public static string ToString(byte value, int toBase) => ToString((long)value, toBase);
    public static string ToString(short value, int toBase) => ToString(toBase == 10 ? value : (long)(ushort)value, toBase);
    public static string ToString(int value, int toBase) => ToString(toBase == 10 ? value : (long)(uint)value, toBase);

    public static string ToString(long value, int toBase)
    {
        if (CheckBase(toBase) == 10) return value.ToString();
        string digits = "";
        for (ulong rest = (ulong)value; rest != 0 || digits.Length == 0; rest /= (uint)toBase)
            digits = "0123456789abcdef"[(int)(rest % (uint)toBase)].ToString() + digits;
        return digits;
    }

    // In any base but ten, the digits are a signed number's bits.
    public static sbyte ToSByte(string value, int fromBase) => fromBase == 10 ? ToSByte(value) : (sbyte)Bits(value, fromBase, byte.MaxValue, "a signed byte");
    public static byte ToByte(string value, int fromBase) => fromBase == 10 ? ToByte(Unsigned(value)) : (byte)Bits(value, fromBase, byte.MaxValue, "an unsigned byte");
    public static short ToInt16(string value, int fromBase) => fromBase == 10 ? ToInt16(value) : (short)Bits(value, fromBase, ushort.MaxValue, "an Int16");
    public static ushort ToUInt16(string value, int fromBase) => fromBase == 10 ? ToUInt16(Unsigned(value)) : (ushort)Bits(value, fromBase, ushort.MaxValue, "a UInt16");
    public static int ToInt32(string value, int fromBase) => fromBase == 10 ? ToInt32(value) : (int)Bits(value, fromBase, uint.MaxValue, "an Int32");
    public static uint ToUInt32(string value, int fromBase) => fromBase == 10 ? ToUInt32(Unsigned(value)) : (uint)Bits(value, fromBase, uint.MaxValue, "a UInt32");
    public static long ToInt64(string value, int fromBase) => fromBase == 10 ? ToInt64(value) : (long)Bits(value, fromBase, ulong.MaxValue, "an Int64");
    public static ulong ToUInt64(string value, int fromBase) => fromBase == 10 ? ToUInt64(Unsigned(value)) : Bits(value, fromBase, ulong.MaxValue, "a UInt64");

    static int CheckBase(int radix) => radix is 2 or 8 or 10 or 16 ? radix : throw new ArgumentException("Invalid Base.");

    static string Unsigned(string digits) => digits is not ['-', ..] ? digits
        : throw new OverflowException("The string was being parsed as an unsigned number and could not have a negative sign.");

    static ulong Bits(string digits, int radix, ulong max, string typeName)
    {
        CheckBase(radix);
        if (digits == null) return 0;
        if (digits.StartsWith('-')) throw new ArgumentException("String cannot contain a minus sign if the base is not 10.");
        if (digits.StartsWith('+')) digits = digits[1..];
        if (radix == 16 && digits.StartsWith("0x", StringComparison.OrdinalIgnoreCase)) digits = digits[2..];
        if (digits.Length == 0 || !Number.TryDigits(digits[..1], radix, out _)) throw new FormatException("Could not find any recognizable digits.");
        for (int i = 1; i < digits.Length; i++)
            if (!Number.TryDigits(digits.AsSpan(i, 1), radix, out _)) throw new FormatException("Additional non-parsable characters are at the end of the string.");
        // .NET reads a UInt32 or a UInt64 first, and then narrows it.
        bool isWide = max > uint.MaxValue;
        if (!Number.TryDigits(digits, radix, out ulong bits) || !isWide && bits > uint.MaxValue) throw Number.TooLargeFor(isWide ? "a UInt64" : "a UInt32");
        return bits <= max ? bits : throw Number.TooLargeFor(typeName);
    }

    public static string ToHexString(byte[] inArray) => BitConverter.ToString(inArray).Replace("-", "");
    public static string ToHexString(byte[] inArray, int offset, int length) => ToHexString(inArray.AsSpan(offset, length));
    public static string ToHexString(ReadOnlySpan<byte> bytes) => ToHexString(bytes.ToArray());
    public static string ToHexStringLower(byte[] inArray) => ToHexString(inArray).ToLower();
    public static string ToHexStringLower(byte[] inArray, int offset, int length) => ToHexString(inArray, offset, length).ToLower();
    public static string ToHexStringLower(ReadOnlySpan<byte> bytes) => ToHexString(bytes).ToLower();
    public static bool TryToHexString(ReadOnlySpan<byte> source, Span<char> destination, out int charsWritten) => Number.TryWrite(ToHexString(source), destination, out charsWritten);
    public static bool TryToHexStringLower(ReadOnlySpan<byte> source, Span<char> destination, out int charsWritten) => Number.TryWrite(ToHexStringLower(source), destination, out charsWritten);
    public static bool TryToHexString(ReadOnlySpan<byte> source, Span<byte> utf8Destination, out int bytesWritten) => TryWrite(Text.Encoding.ASCII.GetBytes(ToHexString(source)), utf8Destination, out bytesWritten);
    public static bool TryToHexStringLower(ReadOnlySpan<byte> source, Span<byte> utf8Destination, out int bytesWritten) => TryWrite(Text.Encoding.ASCII.GetBytes(ToHexStringLower(source)), utf8Destination, out bytesWritten);
    public static byte[] FromHexString(string s) => FromHexString((s ?? throw new ArgumentNullException(nameof(s))).AsSpan());
    public static byte[] FromHexString(ReadOnlySpan<byte> utf8Source) => FromHexString(Text.Encoding.ASCII.GetString(utf8Source));

    public static byte[] FromHexString(ReadOnlySpan<char> chars)
    {
        if (chars.Length % 2 != 0) throw new FormatException("The input is not a valid hex string as its length is not a multiple of 2.");
        var bytes = new byte[chars.Length / 2];
        return FromHexString(chars, bytes, out _, out _) == Buffers.OperationStatus.Done ? bytes
            : throw new FormatException("The input is not a valid hex string as it contains a non-hex character.");
    }

    public static Buffers.OperationStatus FromHexString(string source, Span<byte> destination, out int charsConsumed, out int bytesWritten) =>
        FromHexString(source.AsSpan(), destination, out charsConsumed, out bytesWritten);

    public static Buffers.OperationStatus FromHexString(ReadOnlySpan<byte> utf8Source, Span<byte> destination, out int bytesConsumed, out int bytesWritten) =>
        FromHexString(Text.Encoding.ASCII.GetString(utf8Source), destination, out bytesConsumed, out bytesWritten);

    public static Buffers.OperationStatus FromHexString(ReadOnlySpan<char> source, Span<byte> destination, out int charsConsumed, out int bytesWritten)
    {
        for (charsConsumed = bytesWritten = 0; charsConsumed + 1 < source.Length; charsConsumed += 2)
        {
            if (bytesWritten == destination.Length) return Buffers.OperationStatus.DestinationTooSmall;
            if (!Number.TryDigits(source.Slice(charsConsumed, 2), 16, out ulong value)) return Buffers.OperationStatus.InvalidData;
            destination[bytesWritten++] = (byte)value;
        }
        return charsConsumed == source.Length ? Buffers.OperationStatus.Done : Buffers.OperationStatus.NeedMoreData;
    }

    public static string ToBase64String(byte[] inArray) => ToBase64String(inArray, Base64FormattingOptions.None);
    public static string ToBase64String(byte[] inArray, Base64FormattingOptions options) => ToBase64String(inArray, 0, inArray.Length, options);
    public static string ToBase64String(byte[] inArray, int offset, int length) => ToBase64String(inArray, offset, length, Base64FormattingOptions.None);
    public static string ToBase64String(byte[] inArray, int offset, int length, Base64FormattingOptions options) => ToBase64String(inArray.AsSpan(offset, length), options);
    public static bool TryToBase64Chars(ReadOnlySpan<byte> bytes, Span<char> chars, out int charsWritten, Base64FormattingOptions options) => Number.TryWrite(ToBase64String(bytes, options), chars, out charsWritten);
    public static int ToBase64CharArray(byte[] inArray, int offsetIn, int length, char[] outArray, int offsetOut) => ToBase64CharArray(inArray, offsetIn, length, outArray, offsetOut, Base64FormattingOptions.None);

    public static int ToBase64CharArray(byte[] inArray, int offsetIn, int length, char[] outArray, int offsetOut, Base64FormattingOptions options) =>
        TryToBase64Chars(inArray.AsSpan(offsetIn, length), outArray.AsSpan(offsetOut), out int written, options) ? written : throw new ArgumentOutOfRangeException(nameof(offsetOut));

    public static string ToBase64String(ReadOnlySpan<byte> bytes, Base64FormattingOptions options)
    {
        var text = new Text.StringBuilder();
        for (int bit = 0; bit < 8 * bytes.Length; bit += 6)
        {
            if (options == Base64FormattingOptions.InsertLineBreaks && bit != 0 && bit / 6 % Base64LineLength == 0) text.Append("\r\n");
            int pair = bytes[bit / 8] << 8 | (bit / 8 + 1 < bytes.Length ? bytes[bit / 8 + 1] : 0);
            text.Append(Base64Digits[pair >> 10 - bit % 8 & 63]);
        }
        return text.Append('=', (3 - bytes.Length % 3) % 3).ToString();
    }

    public static byte[] FromBase64CharArray(char[] inArray, int offset, int length) => FromBase64String(new string(inArray, offset, length));
    public static bool TryFromBase64String(string s, Span<byte> bytes, out int bytesWritten) => TryFromBase64Chars(s, bytes, out bytesWritten);
    public static bool TryFromBase64Chars(ReadOnlySpan<char> chars, Span<byte> bytes, out int bytesWritten) => TryWrite(DecodeBase64(chars), bytes, out bytesWritten);

    public static byte[] FromBase64String(string s) => DecodeBase64(s ?? throw new ArgumentNullException(nameof(s))) ?? throw new FormatException(
        "The input is not a valid Base-64 string as it contains a non-base 64 character, more than two padding characters, or an illegal character among the padding characters.");

    /// Null if it is malformed.
    static byte[] DecodeBase64(ReadOnlySpan<char> chars)
    {
        var bytes = new List<byte>();
        int pending = 0, bits = 0, digits = 0, padding = 0;
        foreach (char c in chars)
        {
            if (c is ' ' or '\t' or '\r' or '\n') continue;
            if (c == '=') { padding++; continue; }
            int digit = Base64Digits.IndexOf(c);
            if (digit < 0 || padding != 0) return null;
            digits++;
            pending = pending << 6 | digit;
            if ((bits += 6) >= 8) bytes.Add((byte)(pending >> (bits -= 8)));
        }
        return padding <= 2 && (digits + padding) % 4 == 0 ? bytes.ToArray() : null;
    }

    static bool TryWrite(byte[] bytes, Span<byte> destination, out int written)
    {
        bool fits = bytes != null && bytes.AsSpan().TryCopyTo(destination);
        written = fits ? bytes.Length : 0;
        return fits;
    }
}

[Flags]
public enum Base64FormattingOptions { None, InsertLineBreaks }
