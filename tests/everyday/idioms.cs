// What the optimiser treats specially, at the values where it is likeliest to go wrong.
using System.Numerics;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

foreach (ulong bits in new ulong[] { 0, 1, 0x80, 0x80000000, 0xFFFFFFFF, 0x123456789ABCDEF0, 1UL << 63, ulong.MaxValue })
{
    Console.WriteLine($"{Counts(bits)}; {NarrowCounts((uint)bits)}; {Rotations(bits, (uint)bits)}");
    foreach (int count in new[] { 0, 1, 31, 32, 63, 64, -1 }) Console.Write($"{Shifts(bits, (int)bits, count)} ");
    Console.WriteLine();
}
Console.WriteLine($"{BitOperations.PopCount(0xF0F0u)} {BitOperations.LeadingZeroCount(0u)} {BitOperations.LeadingZeroCount(uint.MaxValue)} {BitOperations.TrailingZeroCount(0)} {BitOperations.Log2(1UL << 40)}");

foreach (object boxed in new object[] { 7, DayOfWeek.Friday, 7L, "seven", null })
    try { Console.WriteLine(Unbox(boxed, 100, 0.5)); }
    catch (Exception error) { Console.WriteLine(error.GetType().Name); }

int[] numbers = [3, 1, 4, 1, 5];
Console.WriteLine(Fields(numbers, (1.5, 2), ("pair", 7), (8, 0.25f), numbers.AsSpan(2)));
Console.WriteLine(Reassigned(numbers));
Console.WriteLine(SeenByHandler(("kept", 3), null));

var list = new List<int>(numbers);
Console.WriteLine(Sum(list, false));
try { Sum(list, true); } catch (InvalidOperationException) { Console.WriteLine("changed"); }
Console.WriteLine(Words("a1 _b-é 99"));

foreach (string text in new[] { "", ",", "a", ",a,,bc,", "the quick brown fox jumps over the lazy dog, twice" })
{
    Console.Write($"{string.Join('|', text.Split(','))} {text.Split(new[] { ',' }).Length} {string.Join('|', text.Split(",,"))} {text.Replace(',', ';')}");
    Console.Write($" {text.IndexOf(',')} {text.IndexOf(',', text.Length)} {text.IndexOf('o', text.Length / 2, text.Length / 4)} {text.IndexOf("the l", StringComparison.Ordinal)}");
    Console.WriteLine($" {text.StartsWith(",a", StringComparison.Ordinal)} {text.EndsWith("TWICE", StringComparison.OrdinalIgnoreCase)} {text.EndsWith("", StringComparison.Ordinal)}");
    try { text.IndexOf(',', text.Length + 1); } catch (ArgumentOutOfRangeException error) { Console.WriteLine(error.ParamName); }
}

Console.WriteLine($"{Asked(5)} {Asked(5u)} {Asked(DayOfWeek.Friday)} {Asked<int?>(5)} {Asked<int?>(null)} {Asked("five")} {Asked(new KeyValue())}");
foreach (int bits in new[] { 0, 1, 3, -128, -1 }) Console.WriteLine(Flags((Narrow)bits, (Wide)((long)bits << 39), Narrow.High | Narrow.Low));
foreach (Square square in new[] { new Square { Inner = new() }, new Square(), null })
    try { Console.WriteLine(Sides(square, new Shape())); }
    catch (NullReferenceException) { Console.WriteLine("no shape"); }
try { Console.WriteLine(First(numbers) + First(null)); } catch (NullReferenceException) { Console.WriteLine(BitConverter.IsLittleEndian); }

[MethodImpl(NoInlining)]
static string Asked<T>(T value)
{
    string answers = value is int number ? $"int{number}" : "other";
    if (value is IComparable) answers += "C";
    if (value is ValueType) answers += "V";
    if (value is Enum) answers += "E";
    if (value is int?) answers += "N";
    if (value is string) answers += "S";
    return answers + (value == null) + (value != null);
}

[MethodImpl(NoInlining)]
static string Flags(Narrow narrow, Wide wide, Narrow wanted) =>
    $"{narrow.HasFlag(Narrow.High)} {narrow.HasFlag(wanted)} {narrow.HasFlag((Narrow)0)} {wide.HasFlag(Wide.Low)} {wide.HasFlag(Wide.High)}";

[MethodImpl(NoInlining)]
static int Sides(Square square, Shape other)
{
    Shape either = square;
    if (other != null) either = other;
    return 100 * SidesOf(either) + 10 * SidesOf(square) + SidesOf(square.Inner);
}

static int SidesOf(Shape shape) => shape.Sides();

[MethodImpl(NoInlining)]
static int First(int[] array) => System.Runtime.InteropServices.MemoryMarshal.GetArrayDataReference(array);

[MethodImpl(NoInlining)]
static string Counts(ulong x) => $"{BitOperations.PopCount(x)} {BitOperations.LeadingZeroCount(x)} {BitOperations.TrailingZeroCount(x)} {BitOperations.Log2(x)}";

[MethodImpl(NoInlining)]
static string NarrowCounts(uint x) => $"{BitOperations.PopCount(x)} {BitOperations.LeadingZeroCount(x)} {BitOperations.TrailingZeroCount(x)} {BitOperations.Log2(x)}";

[MethodImpl(NoInlining)]
static string Rotations(ulong x, uint y) =>
    $"{x << 1 | x >> 63} {x >> 7 ^ x << 57} {y << 31 | y >> 1} {BitOperations.RotateRight(y, 5)} {y << 5 | y >> 26} {(int)y << 5 | (int)y >> 27} {x << 5 | x >> 27}";

[MethodImpl(NoInlining)]
static ulong Shifts(ulong x, int y, int n) => (x << n) + (ulong)(y >> n) + (x >> (n & 31)) + (ulong)(y << (n & 15)) + BitOperations.RotateLeft(x, n);

[MethodImpl(NoInlining)]
static double Unbox(object boxed, int before, double after) => before + (int)boxed + after;

// The last span finds no registers left on x64.
[MethodImpl(NoInlining)]
static string Fields(Span<int> first, (double, double) floats, KeyValue mixed, (long, float) both, Span<int> last) =>
    $"{first[^1]} {floats.Item1 - floats.Item2} {mixed.Key} {mixed.Value} {both.Item1 + both.Item2} {last[0]} {last.Length}";

[MethodImpl(NoInlining)]
static int Reassigned(ReadOnlySpan<int> rest)
{
    int digits = 0;
    for (; !rest.IsEmpty; rest = Tail(rest)) digits = 10 * digits + rest[0];
    return digits;
}

[MethodImpl(NoInlining)]
static ReadOnlySpan<int> Tail(ReadOnlySpan<int> all) => all[1..];

[MethodImpl(NoInlining)]
static string SeenByHandler(KeyValue pair, string missing)
{
    try { pair.Value++; return missing.Trim(); }
    catch (NullReferenceException) { return pair.Key + pair.Value; }
}

[MethodImpl(NoInlining)]
static int Sum(List<int> list, bool changes)
{
    int sum = 0;
    foreach (int item in list)
    {
        if (changes) list.Add(item);
        if (item == 5) return -sum;
        sum += item;
    }
    return sum;
}

[MethodImpl(NoInlining)]
static int Words(string text)
{
    int marks = 0;
    foreach (char c in text) marks = IsWordPart(c) ? 2 * marks + 1 : 2 * marks;
    return marks;
}

static bool IsWordPart(char c) => c == '_' || c >= 'a' && c <= 'z' || c > 127 && c < 256;

record struct KeyValue(string Key, int Value)
{
    public static implicit operator KeyValue((string, int) pair) => new(pair.Item1, pair.Item2);
}

enum Narrow : sbyte { Low = 1, High = -128 }
enum Wide : long { Low = 1, High = 1L << 40 }

class Shape { public virtual int Sides() => 1; }
sealed class Square : Shape { public Square Inner; public override int Sides() => 4; }
