// What interpolated strings compile to. Every provider means the invariant culture.
using System.Text;

namespace System.Runtime.CompilerServices
{
    public ref struct DefaultInterpolatedStringHandler
    {
        readonly StringBuilder text;

        public DefaultInterpolatedStringHandler(int literalLength, int formattedCount) => text = new StringBuilder(literalLength + 11 * formattedCount);
        public DefaultInterpolatedStringHandler(int literalLength, int formattedCount, IFormatProvider provider) : this(literalLength, formattedCount) { }
        public DefaultInterpolatedStringHandler(int literalLength, int formattedCount, IFormatProvider provider, Span<char> initialBuffer) : this(literalLength, formattedCount) { }

        public void AppendLiteral(string value) => text.Append(value);
        public void AppendFormatted(string value) => text.Append(value);
        public void AppendFormatted(scoped ReadOnlySpan<char> value) => text.Append(value);
        public void AppendFormatted<T>(T value) => text.AppendValue(value, 0, null);
        public void AppendFormatted<T>(T value, string format) => text.AppendValue(value, 0, format);
        public void AppendFormatted<T>(T value, int alignment) => text.AppendValue(value, alignment, null);
        public void AppendFormatted<T>(T value, int alignment, string format) => text.AppendValue(value, alignment, format);
        public void AppendFormatted(string value, int alignment = 0, string format = null) => text.AppendValue(value, alignment, null);
        public void AppendFormatted(object value, int alignment = 0, string format = null) => text.AppendValue(value, alignment, format);
        public void AppendFormatted(scoped ReadOnlySpan<char> value, int alignment = 0, string format = null) => text.AppendValue(value.ToString(), alignment, null);

        public override string ToString() => text.ToString();
        public string ToStringAndClear() { string whole = ToString(); text.Clear(); return whole; }
    }

    public static class FormattableStringFactory
    {
        public static FormattableString Create(string format, params object[] arguments) => new Concrete(format, arguments);

        sealed class Concrete(string format, object[] arguments) : FormattableString
        {
            public override string Format => format;
            public override object[] GetArguments() => arguments;
        }
    }
}

namespace System
{
    public abstract class FormattableString : IFormattable
    {
        public abstract string Format { get; }
        public abstract object[] GetArguments();
        public virtual int ArgumentCount => GetArguments().Length;
        public virtual object GetArgument(int index) => GetArguments()[index];
        public virtual string ToString(IFormatProvider formatProvider) => string.Format(Format, GetArguments());
        public override string ToString() => ToString(null);
        string IFormattable.ToString(string ignored, IFormatProvider formatProvider) => ToString(formatProvider);
        public static string Invariant(FormattableString formattable) => formattable.ToString();
    }
}

namespace System.Text
{
    public sealed partial class StringBuilder
    {
        internal void AppendValue<T>(T value, int alignment, string format)
        {
            string text = (value is IFormattable ? ((IFormattable)value).ToString(format, null) : value?.ToString()) ?? "";
            if (alignment > text.Length) Append(' ', alignment - text.Length);
            Append(text);
            if (-alignment > text.Length) Append(' ', -alignment - text.Length);
        }

        // By the time of these calls the handler has appended everything.
        public StringBuilder Append(ref AppendInterpolatedStringHandler handler) => this;
        public StringBuilder Append(IFormatProvider provider, ref AppendInterpolatedStringHandler handler) => this;
        public StringBuilder AppendLine(ref AppendInterpolatedStringHandler handler) => AppendLine();
        public StringBuilder AppendLine(IFormatProvider provider, ref AppendInterpolatedStringHandler handler) => AppendLine();

        public struct AppendInterpolatedStringHandler
        {
            readonly StringBuilder text;

            public AppendInterpolatedStringHandler(int literalLength, int formattedCount, StringBuilder stringBuilder) => text = stringBuilder;
            public AppendInterpolatedStringHandler(int literalLength, int formattedCount, StringBuilder stringBuilder, IFormatProvider provider) => text = stringBuilder;

            public void AppendLiteral(string value) => text.Append(value);
            public void AppendFormatted(string value) => text.Append(value);
            public void AppendFormatted(ReadOnlySpan<char> value) => text.Append(value);
            public void AppendFormatted<T>(T value) => text.AppendValue(value, 0, null);
            public void AppendFormatted<T>(T value, string format) => text.AppendValue(value, 0, format);
            public void AppendFormatted<T>(T value, int alignment) => text.AppendValue(value, alignment, null);
            public void AppendFormatted<T>(T value, int alignment, string format) => text.AppendValue(value, alignment, format);
            public void AppendFormatted(string value, int alignment = 0, string format = null) => text.AppendValue(value, alignment, null);
            public void AppendFormatted(object value, int alignment = 0, string format = null) => text.AppendValue(value, alignment, format);
            public void AppendFormatted(ReadOnlySpan<char> value, int alignment = 0, string format = null) => text.AppendValue(value.ToString(), alignment, null);
        }
    }
}

namespace System.Globalization
{
    /// Parsing heeds only the hexadecimal and binary styles, and thousands separators.
    [Flags]
    public enum NumberStyles { None = 0, Integer = 7, AllowThousands = 0x40, AllowHexSpecifier = 0x200, AllowBinarySpecifier = 0x400 }

    /// There is only the invariant culture.
    public class CultureInfo : IFormatProvider
    {
        CultureInfo() { }
        public static CultureInfo InvariantCulture { get; } = new();
        public static CultureInfo CurrentCulture { get => InvariantCulture; set { } }
        public static CultureInfo DefaultThreadCurrentCulture { get; set; }
        public virtual string Name => "";
        public virtual object GetFormat(Type formatType) => null;
        public override string ToString() => Name;
    }
}
