// Convert between every pair of types, at and beyond their limits, and in other bases.
using static System.Convert;

foreach (bool v in new bool[] { true, false })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (char v in new char[] { 'A', '\u20AC' })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (sbyte v in new sbyte[] { -128, 65 })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (byte v in new byte[] { 0, 200 })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (short v in new short[] { -200, 300 })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (ushort v in new ushort[] { 66, 40000 })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (int v in new int[] { -1, 70000, 67 })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (uint v in new uint[] { 68, 3000000000 })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (long v in new long[] { long.MinValue, 69, 5000000000 })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (ulong v in new ulong[] { 70, ulong.MaxValue })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (float v in new float[] { 2.5f, -0.5f, 3e9f, float.NaN })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (double v in new double[] { 3.5, 255.5, -2147483648.5, 1e19, 1e30 })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (decimal v in new decimal[] { 2.5m, -129.5m, 1e20m })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (string v in new string[] { "7", "-300", "True", null })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));
foreach (object v in new object[] { null, 1.5f, (short)-3, DayOfWeek.Friday, "12", 'c', 7m, new object() })
    Show(() => ToBoolean(v), () => ToChar(v), () => ToSByte(v), () => ToByte(v), () => ToInt16(v), () => ToUInt16(v), () => ToInt32(v),
        () => ToUInt32(v), () => ToInt64(v), () => ToUInt64(v), () => ToSingle(v), () => ToDouble(v), () => ToDecimal(v), () => Convert.ToString(v));

foreach (var (text, radix) in new[] { ("ff", 16), ("0x8000", 16), ("-5", 10), ("-5", 8), ("102", 2), ("z", 16), ("ffffffffffffffff", 16), ("1", 3) })
    Show(() => ToSByte(text, radix), () => ToByte(text, radix), () => ToInt16(text, radix), () => ToUInt16(text, radix),
        () => ToInt32(text, radix), () => ToUInt32(text, radix), () => ToInt64(text, radix), () => ToUInt64(text, radix));
Show(() => Convert.ToString((short)-2, 2), () => Convert.ToString(-2, 16), () => Convert.ToString((byte)9, 8), () => Convert.ToString(1.5, null));
Show(() => ChangeType("5", typeof(long)), () => ChangeType(5, TypeCode.Char), () => ChangeType(null, typeof(int)), () => ChangeType(5, typeof(Guid)),
    () => ChangeType(null, typeof(string)), () => GetTypeCode(1m), () => 1.GetTypeCode(), () => DayOfWeek.Monday.GetTypeCode(), () => IsDBNull(1));
byte[] bytes = [.. Enumerable.Range(0, 61).Select(i => (byte)(i * 37))];
Show(() => ToBase64String(bytes, Base64FormattingOptions.InsertLineBreaks), () => ToBase64String(bytes, 1, 2), () => ToHexStringLower(bytes, 3, 4),
    () => ToHexString(FromBase64String("AQ ID\nBA==")), () => FromBase64String("AQI"), () => FromHexString("0aFf")[1], () => FromHexString("0g"),
    () => TryFromBase64String("AQID", new byte[2], out _));

static void Show(params Func<object>[] conversions)
{
    foreach (var conversion in conversions)
        try { Console.WriteLine(conversion() switch { char c => (int)c, var other => other }); }
        catch (Exception e) { Console.WriteLine($"{e.GetType().Name}: {e.Message}"); }
}
