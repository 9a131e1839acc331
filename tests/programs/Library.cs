// Members of the built-in core library, whose results must be .NET's.
#pragma warning disable CS0649
using System;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

[Flags] enum Access : byte { None, Read = 1, Write = 2, Run = 4 }
enum Level : long { Low = -1, High = 1 }
struct Point { public int X, Y; public string Name; }
struct Swap { public int A, B; public Swap(int a, int b) { A = a; B = b; } }
struct Wide { public long Quotient, Remainder; }
class Outer<T> { public class Inner { } public T Value { get; set; } }
class Shape { public virtual string Describe<T>(T value) => "shape " + value; }
class Circle : Shape { public override string Describe<T>(T value) => "circle " + typeof(T).Name; }

static class Library
{
    [DllImport("libc")] static extern Wide ldiv(long a, long b);
    [DllImport("libc")] static extern string strdup(string text);
    [DllImport("libc")] static extern bool isalpha(int c);
    [DllImport("libc")] static extern double frexp(double x, out int exponent);
    [DllImport("libc")] static extern int snprintf(byte[] to, nint size, string format, int a, int b, int c, long d, string e);
    [DllImport("libc")] static extern nint strlen([MarshalAs(UnmanagedType.LPWStr)] string text);
    [DllImport("libc")] [return: MarshalAs(UnmanagedType.U1)] static extern bool abs(int value);
    [DllImport("libc")] static extern char toupper(char c);
    [DllImport("libc")] static extern void no_such_function();
    [DllImport("no_such_library")] static extern void Nowhere();

    static void Show(Func<object> compute)
    {
        try { Console.WriteLine(compute() ?? "null"); }
        catch (Exception e) { Console.WriteLine(e.GetType()); }
    }

    static void Numbers()
    {
        string[] formats = { null, "G3", "g10", "F0", "F2", "N1", "E2", "e", "P1", "C", "R", "D5", "X", "x4", "B", "Q", "0.00", "#,##0.##",
            "000", "#.#", "0.0%", "0.00E+00", "#,,.0M", "(00) 00-00", "0.0;(0.0);zero", "'#'0\\#" };
        double[] doubles = { 0, -0.0, 0.125, 2.5, -0.004, 0.0001, 0.00001, 1234567.891, 999.9999, 1e9, 1e15, 1e16, 1e17, 123456789012345678, 1e100, 5e-324, double.NaN };
        foreach (string format in formats)
        {
            foreach (double x in doubles) { Show(() => x.ToString(format)); Show(() => ((float)x).ToString(format)); }
            foreach (int n in new[] { 0, 7, -42, 1234567, int.MinValue }) { Show(() => n.ToString(format)); Show(() => ((sbyte)n).ToString(format)); }
            Show(() => ulong.MaxValue.ToString(format));
        }
        foreach (string text in new[] { " -12 ", "+7", "256", "1.5e3", "1,000", "", "x", "-0", "99999999999999999999", null })
        {
            Show(() => int.Parse(text)); Show(() => byte.Parse(text)); Show(() => double.Parse(text));
            Show(() => long.TryParse(text, out long n) + " " + n);
        }
        Show(() => Convert.ToInt32(2.5) + " " + Convert.ToInt32(3.5f) + " " + Convert.ToString(-2, 16) + " " + Convert.ToInt64((object)'a'));
        Show(() => Convert.ToByte(300));
        Show(() => Math.Abs(int.MinValue));
        Show(() => Math.Max(-0.0, 0.0) + " " + Math.Min(1, double.NaN) + " " + Math.Round(2.345, 2) + " " + Math.Log(8, 2) + " " + Math.Clamp(9, 1, 5));
    }

    static void Text()
    {
        Show(() => string.Format("{0,5}|{1,-6:F1}|{{{2}}}", 1, 2.25, null));
        Show(() => string.Format("{3}", 1));
        Show(() => string.Join("/", " a,b,,c ".Trim().ToUpper().Split(',')));
        Show(() => "banana".Replace("an", "o").PadLeft(6, '.').Substring(1) + "banana".IndexOf("na", 3) + "banana".LastIndexOf('a'));
        Show(() => "abc".Substring(2, 2));
        Show(() => new StringBuilder("x").Append(1.5).Append('-', 20).Insert(1, "yz").Remove(0, 1).AppendFormat("{0:D3}", 5));
        Show(() => string.CompareOrdinal("ab", "ad") + " " + "ab".Equals((object)"ab") + " " + char.ToUpper('é') + bool.Parse(" TRUE"));
    }

    static void Objects()
    {
        Show(() => (Access.Read | Access.Run) + " " + (Access)9 + " " + Level.Low + " " + (Level)5 + " " + Access.Write.ToString("X"));
        Show(() => Enum.Parse<Access>("Write, Run") + " " + string.Join(",", Enum.GetNames<Level>()) + " " + Level.Low.CompareTo(Level.High));
        foreach (Type type in new[] { typeof(int[,][]), typeof(Outer<string>.Inner), typeof(Outer<int>), typeof(int?), typeof(Level) })
            Show(() => type + " " + type.Name + " " + type.Namespace + " " + type.IsValueType + " " + type.BaseType);
        Show(() => new Point { X = 1, Name = "a" }.Equals(new Point { X = 1, Name = new string('a', 1) }) + " " + new Point());
        Show(() => (long)(object)1);
        Show(() => (int?)(object)5 + " " + ((int?)(object)null).HasValue + " " + (long)(object)Level.High);
        Show(() => ((Shape)new Circle()).Describe(1.5f) + new Outer<byte> { Value = 3 }.Value);
        Show(() => { var s = new Swap(1, 2); s = new Swap(s.B, s.A); return s.A * 10 + s.B; });
        Show(() => { object[] texts = new string[1]; return texts[0] = 1; });
        Show(() => { object[,] texts = new string[1, 1]; return texts[0, 0] = 1; });
        Show(() => { var a = Array.CreateInstance(typeof(int), new[] { 2, 3 }, new[] { -1, 5 }); a.SetValue(9, 0, 7); return ((int[,])a)[0, 7] + " " + a.GetUpperBound(1); });
        Show(() => { int[] a = { 1, 2, 3, 4 }; Array.Copy(a, 0, a, 1, 3); Span<int> s = a; s[0]--; return s[0] + s[3] + s.Slice(1).Length; });
        Show(() => { int n = 1; Interlocked.CompareExchange(ref n, 5, 1); return Interlocked.Increment(ref n); });
        Show(() => { string log = ""; Action a = () => log += "a", b = () => log += "b"; (a + b + a + b - (b + a))(); return log + (a + b == a + b); });
        Show(() => { Func<string> boxed = 42.ToString; return boxed(); });
    }

    static void Native()
    {
        Show(() => ldiv(47, 10).Remainder + strdup("né") + isalpha('a') + frexp(12, out int exponent) + exponent);
        Show(() => { var to = new byte[32]; return snprintf(to, 32, "%d%d%d%ld%s", 1, 2, 3, 4, "five") + " " + to[3] + " " + to[4]; });
        Show(() => strlen("wide") + " " + abs(256) + abs(2) + toupper('q'));
        Show(() => { no_such_function(); return 0; });
        Show(() => { Nowhere(); return 0; });
    }

    static void Main() { Numbers(); Text(); Objects(); Native(); }
}
