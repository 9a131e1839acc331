// Text as bytes, and bytes as text.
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
