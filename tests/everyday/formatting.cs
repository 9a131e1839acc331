// Interpolation, composite formats, parsing and StringBuilder.
using System.Globalization;
using System.Text;

int n = 1234567;
double x = -1234.5678;
string nothing = null;
Console.WriteLine($"[{n,10}] [{n,-10}] [{n:N0}] [{n:X}] [{n:x8}] [{42:D5}] [{5:B8}] [{-1:X}] [{n:E2}] [{n,14:#,##0.00}]");
Console.WriteLine($"[{x}] [{x:F2}] [{x,12:N1}] [{x:E3}] [{x:G4}] [{x:0.###}] [{0.256:P1}] [{x:C}] [{x:+0;(0)}] [{1e15}] [{1e21}] [{1e-7}] [{0.1f + 0.2f}]");
Console.WriteLine($"[{nothing}] [{nothing,3}] [{true,-6}] [{'c',2}] {{braces}} [{(int?)5:D2}] [{(int?)null,2}] [{"span".AsSpan(1),5}] [{(object)2.5:F2}] {double.NaN} {1 / 0.0}");
Console.WriteLine("{0,-5}|{1,5:F1}|{0}|{2}|{3}", "ab", 2.25, 'c', 4L);
Console.WriteLine(string.Format(CultureInfo.InvariantCulture, "{0:000} {1}", 7, new Money(5)) + $" {new Money(5):long} {new Money(6),8}");
FormattableString deferred = $"{n:N0} and {x:F0}";
Console.WriteLine($"{deferred.Format} {deferred.ArgumentCount} {FormattableString.Invariant(deferred)} " + string.Create(CultureInfo.InvariantCulture, $"{x:F1}"));
Console.WriteLine("a" + 'b' + 1 + 2.5 + true + nothing + 'c' + n.ToString("N2", CultureInfo.InvariantCulture));
char letter = 'z';
Console.WriteLine(letter + "|" + letter);

Console.WriteLine($"{int.Parse(" -12 ")} {long.Parse("9000000000", CultureInfo.InvariantCulture)} {double.Parse("1.5e3")} {bool.Parse("TRUE")} {int.TryParse("x", out int bad)} {bad}");
Console.WriteLine($"{int.Parse("ff", NumberStyles.HexNumber)} {int.Parse("12345".AsSpan(1, 2))} {double.TryParse("2.5", NumberStyles.Float, CultureInfo.InvariantCulture, out x)} {x}");
Console.WriteLine($"{Convert.ToString(10, 2)} {Convert.ToInt32("1010", 2)} {Convert.ToInt32(2.5)} {Convert.ToHexString([1, 171])} {Convert.ToBase64String(Encoding.UTF8.GetBytes("héllo"))}");
Span<char> room = stackalloc char[8];
Console.WriteLine($"{n.TryFormat(room, out int written)} {room[..written]} {x.TryFormat(room, out written, "F9")} {Encoding.UTF8.GetString("ü8"u8)}");

var text = new StringBuilder("start");
text.Append(' ').Append(1).Append(2.5).Append('-', 3).Append($"[{n,9:N0}]").AppendLine().AppendLine($"{x:F2}").AppendFormat("{0:X}", 255).AppendJoin(", ", 1, 2, 3);
text.Insert(0, 99).Replace("start", "go").Remove(1, 1).Length--;
text[0] = '#';
Console.WriteLine($"{text} {text.Length} {text.ToString(1, 2)} {text.Clear().Append("abcdef", 1, 2)}");
var writer = new StringWriter();
writer.WriteLine("{0}!", TimeSpan.FromSeconds(90061.5));
TextWriter standard = Console.Out;
Console.SetOut(writer);
Console.Write("one\r\ntwo");
Console.SetOut(standard);
using var reader = new StringReader(writer.ToString());
while (reader.ReadLine() is { } line) Console.WriteLine($"<{line}>");

readonly struct Money(int cents) : IFormattable
{
    public string ToString(string format, IFormatProvider provider) => format == "long" ? $"{cents} cents" : $"{cents}c";
}
