// Text as bytes, and bytes as text.
using System.Collections.Generic;

namespace System.Text
{
    public abstract class Encoding
    {
        public static Encoding UTF8 { get; } = new UTF8Encoding();
        public static Encoding ASCII { get; } = new ASCIIEncoding();

        public abstract byte[] GetBytes(string s);
        public abstract string GetString(ReadOnlySpan<byte> bytes);
        public virtual int GetByteCount(string s) => GetBytes(s).Length;
        public virtual string GetString(byte[] bytes) => GetString(bytes.AsSpan());
        public virtual string GetString(byte[] bytes, int index, int count) => GetString(bytes.AsSpan(index, count));
    }

    public class UTF8Encoding : Encoding
    {
        [MethodImpl(InternalCall)] static extern string Decode(ref byte first, int length);
        public override byte[] GetBytes(string s) => Runtime.InteropServices.StubHelpers.ToUtf8(s)[..^1];
        public override string GetString(ReadOnlySpan<byte> bytes) => bytes.IsEmpty ? "" : Decode(ref bytes._reference, bytes.Length);
    }

    public class ASCIIEncoding : Encoding
    {
        public override byte[] GetBytes(string s) => Array.ConvertAll(s.ToCharArray(), c => (byte)(c < 0x80 ? c : '?'));
        public override string GetString(ReadOnlySpan<byte> bytes) => new(Array.ConvertAll(bytes.ToArray(), code => code < 0x80 ? (char)code : '?'));
    }
}

namespace System
{
    public static partial class Convert
    {
        const string Base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

        public static string ToHexString(byte[] inArray) => BitConverter.ToString(inArray).Replace("-", "");
        public static string ToHexString(ReadOnlySpan<byte> bytes) => ToHexString(bytes.ToArray());
        public static string ToString(byte value, int toBase) => ToString((int)value, toBase);
        public static byte ToByte(string value, int fromBase) => ToByte(ToInt64(value, fromBase));
        public static int ToInt32(string value, int fromBase) => fromBase == 10 ? ToInt32(value) : (int)ToUInt32(value, fromBase);
        public static uint ToUInt32(string value, int fromBase) => ToUInt32(ToInt64(value, fromBase));

        public static long ToInt64(string value, int fromBase)
        {
            if (fromBase == 10 || value == null) return ToInt64(value);
            if (fromBase == 16 && value.StartsWith("0x", StringComparison.OrdinalIgnoreCase)) value = value[2..];
            return Number.TryDigits(value, fromBase, out ulong bits) ? (long)bits : throw new FormatException("Could not find any recognizable digits.");
        }

        public static string ToBase64String(byte[] inArray)
        {
            var text = new Text.StringBuilder();
            for (int bit = 0; bit < 8 * inArray.Length; bit += 6)
            {
                int pair = inArray[bit / 8] << 8 | (bit / 8 + 1 < inArray.Length ? inArray[bit / 8 + 1] : 0);
                text.Append(Base64Digits[pair >> 10 - bit % 8 & 63]);
            }
            return text.Append('=', -text.Length & 3).ToString();
        }

        public static byte[] FromBase64String(string s)
        {
            var bytes = new List<byte>();
            int pending = 0, count = 0;
            foreach (char c in s.TrimEnd('='))
            {
                pending = pending << 6 | (Base64Digits.IndexOf(c) is >= 0 and var digit ? digit : throw new FormatException("The input is not a valid Base-64 string."));
                if ((count += 6) >= 8) bytes.Add((byte)(pending >> (count -= 8)));
            }
            return bytes.ToArray();
        }
    }
}
