namespace System;

/// Conversions between primitives: checked, and rounding to even.
public static partial class Convert
{
    public static sbyte ToSByte(int value) => value >= sbyte.MinValue && value <= sbyte.MaxValue ? (sbyte)value : throw Number.TooLargeFor("a signed byte");
    public static sbyte ToSByte(long value) => value >= sbyte.MinValue && value <= sbyte.MaxValue ? (sbyte)value : throw Number.TooLargeFor("a signed byte");
    public static sbyte ToSByte(double value) => Math.Round(value) is >= sbyte.MinValue and <= sbyte.MaxValue and var whole ? (sbyte)whole : throw Number.TooLargeFor("a signed byte");
    public static sbyte ToSByte(string value) => value == null ? default : sbyte.Parse(value);

    public static byte ToByte(bool value) => (byte)(value ? 1 : 0);
    public static byte ToByte(char value) => ToByte((int)value);
    public static byte ToByte(int value) => value >= 0 && value <= byte.MaxValue ? (byte)value : throw Number.TooLargeFor("an unsigned byte");
    public static byte ToByte(long value) => value >= 0 && value <= byte.MaxValue ? (byte)value : throw Number.TooLargeFor("an unsigned byte");
    public static byte ToByte(double value) => Math.Round(value) is >= byte.MinValue and <= byte.MaxValue and var whole ? (byte)whole : throw Number.TooLargeFor("an unsigned byte");
    public static byte ToByte(string value) => value == null ? default : byte.Parse(value);

    public static short ToInt16(int value) => value >= short.MinValue && value <= short.MaxValue ? (short)value : throw Number.TooLargeFor("an Int16");
    public static short ToInt16(long value) => value >= short.MinValue && value <= short.MaxValue ? (short)value : throw Number.TooLargeFor("an Int16");
    public static short ToInt16(double value) => Math.Round(value) is >= short.MinValue and <= short.MaxValue and var whole ? (short)whole : throw Number.TooLargeFor("an Int16");
    public static short ToInt16(string value) => value == null ? default : short.Parse(value);

    public static ushort ToUInt16(int value) => value >= 0 && value <= ushort.MaxValue ? (ushort)value : throw Number.TooLargeFor("a UInt16");
    public static ushort ToUInt16(long value) => value >= 0 && value <= ushort.MaxValue ? (ushort)value : throw Number.TooLargeFor("a UInt16");
    public static ushort ToUInt16(double value) => Math.Round(value) is >= ushort.MinValue and <= ushort.MaxValue and var whole ? (ushort)whole : throw Number.TooLargeFor("a UInt16");
    public static ushort ToUInt16(string value) => value == null ? default : ushort.Parse(value);

    public static int ToInt32(bool value) => (int)(value ? 1 : 0);
    public static int ToInt32(char value) => value;
    public static int ToInt32(byte value) => value;
    public static int ToInt32(short value) => value;
    public static int ToInt32(int value) => value;
    public static int ToInt32(uint value) => value <= int.MaxValue ? (int)value : throw Number.TooLargeFor("an Int32");
    public static int ToInt32(long value) => value >= int.MinValue && value <= int.MaxValue ? (int)value : throw Number.TooLargeFor("an Int32");
    public static int ToInt32(ulong value) => value <= int.MaxValue ? (int)value : throw Number.TooLargeFor("an Int32");
    public static int ToInt32(float value) => Math.Round(value) is >= int.MinValue and <= int.MaxValue and var whole ? (int)whole : throw Number.TooLargeFor("an Int32");
    public static int ToInt32(double value) => Math.Round(value) is >= int.MinValue and <= int.MaxValue and var whole ? (int)whole : throw Number.TooLargeFor("an Int32");
    public static int ToInt32(string value) => value == null ? default : int.Parse(value);

    public static uint ToUInt32(int value) => value >= 0 ? (uint)value : throw Number.TooLargeFor("a UInt32");
    public static uint ToUInt32(long value) => value >= 0 && value <= uint.MaxValue ? (uint)value : throw Number.TooLargeFor("a UInt32");
    public static uint ToUInt32(double value) => Math.Round(value) is >= uint.MinValue and <= uint.MaxValue and var whole ? (uint)whole : throw Number.TooLargeFor("a UInt32");
    public static uint ToUInt32(string value) => value == null ? default : uint.Parse(value);

    public static long ToInt64(bool value) => (long)(value ? 1 : 0);
    public static long ToInt64(char value) => value;
    public static long ToInt64(byte value) => value;
    public static long ToInt64(short value) => value;
    public static long ToInt64(int value) => value;
    public static long ToInt64(uint value) => value;
    public static long ToInt64(long value) => value;
    public static long ToInt64(ulong value) => value <= long.MaxValue ? (long)value : throw Number.TooLargeFor("an Int64");
    public static long ToInt64(float value) => checked((long)Math.Round(value));
    public static long ToInt64(double value) => checked((long)Math.Round(value));
    public static long ToInt64(string value) => value == null ? default : long.Parse(value);

    public static ulong ToUInt64(int value) => value >= 0 ? (ulong)value : throw Number.TooLargeFor("a UInt64");
    public static ulong ToUInt64(long value) => value >= 0 ? (ulong)value : throw Number.TooLargeFor("a UInt64");
    public static ulong ToUInt64(double value) => checked((ulong)Math.Round(value));
    public static ulong ToUInt64(string value) => value == null ? default : ulong.Parse(value);

    public static float ToSingle(int value) => value;
    public static float ToSingle(uint value) => value;
    public static float ToSingle(long value) => value;
    public static float ToSingle(ulong value) => value;
    public static float ToSingle(float value) => value;
    public static float ToSingle(double value) => (float)value;
    public static float ToSingle(string value) => value == null ? 0 : float.Parse(value);

    public static double ToDouble(int value) => value;
    public static double ToDouble(uint value) => value;
    public static double ToDouble(long value) => value;
    public static double ToDouble(ulong value) => value;
    public static double ToDouble(float value) => value;
    public static double ToDouble(double value) => value;
    public static double ToDouble(string value) => value == null ? 0 : double.Parse(value);

    public static bool ToBoolean(int value) => value != 0;
    public static bool ToBoolean(long value) => value != 0;
    public static bool ToBoolean(string value) => value != null && bool.Parse(value);
    public static char ToChar(byte value) => (char)value;
    public static char ToChar(string value) => char.Parse(value);
    public static bool ToBoolean(object value) => value is string text ? bool.Parse(text) : ToDouble(value) != 0;
    public static char ToChar(int value) => value >= 0 && value <= char.MaxValue ? (char)value : throw Number.TooLargeFor("a character");

    public static int ToInt32(object value) => ToInt32(ToInt64(value));
    public static long ToInt64(object value) => value switch
    {
        null => 0,
        bool flag => ToInt64(flag),
        char c => c,
        Enum e => (long)e.Bits,
        float or double => ToInt64(ToDouble(value)),
        decimal d => ToInt64(d),
        string or sbyte or byte or short or ushort or int or uint or long or ulong => long.Parse(value.ToString()),
        _ => throw new InvalidCastException(),
    };
    public static ulong ToUInt64(object value) => value is ulong same ? same : ToUInt64(ToInt64(value));
    public static byte ToByte(object value) => ToByte(ToInt64(value));
    public static float ToSingle(object value) => (float)ToDouble(value);
    public static double ToDouble(object value) => value switch
    {
        float f => f,
        double d => d,
        decimal d => (double)d,
        ulong u => u,
        string s => double.Parse(s),
        _ => ToInt64(value),
    };

    public static string ToString(bool value) => value.ToString();
    public static string ToString(char value) => value.ToString();
    public static string ToString(int value) => value.ToString();
    public static string ToString(uint value) => value.ToString();
    public static string ToString(long value) => value.ToString();
    public static string ToString(ulong value) => value.ToString();
    public static string ToString(float value) => value.ToString();
    public static string ToString(double value) => value.ToString();
    public static string ToString(object value) => value?.ToString() ?? "";
    public static string ToString(int value, int toBase) => ToString(toBase == 10 ? value : (long)(uint)value, toBase);

    public static string ToString(long value, int toBase)
    {
        if (toBase == 10) return value.ToString();
        if (toBase is not (2 or 8 or 16)) throw new ArgumentException("Invalid Base.");
        string digits = "";
        for (ulong rest = (ulong)value; rest != 0 || digits.Length == 0; rest /= (uint)toBase)
            digits = "0123456789abcdef"[(int)(rest % (uint)toBase)].ToString() + digits;
        return digits;
    }
}
