// Generic virtual methods, constrained calls, variance and static abstract members.
using System.Numerics;

Visitor[] visitors = [new Visitor(), new Loud()];
foreach (Visitor visitor in visitors) Console.WriteLine($"{visitor.Visit(1)} {visitor.Visit("s")} {((IMapper)visitor).Map(2.5, x => (x, x))}");
var counter = new Counter();
Bump(ref counter);
BumpCopy(counter);
ICounter boxed = counter;
Bump(ref boxed);
Console.WriteLine($"{counter.Count} {boxed.Count} {boxed.Twice()} {Text(counter)} {Text(5)} {Text<string>(null)} {Text(StringComparison.Ordinal)} {counter.Equals(new Counter { Count = 1 })}");
Console.WriteLine($"{Max(3, 9)} {Max("a", "b")} {Max(2.5, -1)} {Max((1, 2), (1, 3))} {Make<Counter>().Count} {Make<Loud>()} {default(Counter).Count}");
Cache<int>.Hits += 2;
Cache<string>.Hits++;
Console.WriteLine($"{Cache<int>.Hits} {Cache<string>.Hits} {Cache<long>.Hits} {typeof(Dictionary<int, string[]>)} {typeof(List<int>).Name} {typeof(List<>).IsGenericType}");
IEnumerable<object> objects = new List<string> { "co" };
IComparer<string> byText = Comparer<object>.Create((a, b) => a.ToString().Length - b.ToString().Length);
Console.WriteLine($"{objects.First()} {byText.Compare("long", "s")} {EqualityComparer<string>.Default.Equals(null, null)} {Comparer<int>.Default.Compare(1, 2)}");
Console.WriteLine($"{Fold<Product>(2, 3, 4)} {Sum(1, 2, 3)} {Sum(1.5, 2)} {Sum<byte>(200, 100)} {Mean(1L, 2, 6)} {Mean(1f, 2f)} {Gcd(12u, 18u)} {Gcd(-4, 6)}");
Console.WriteLine($"{Limits<short>()} {Limits<ulong>()} {Bits(0xF0)} {Bits((byte)0x81)} {Hypot(3.0, 4.0)} {Read<int>("12")} {int.Max(1, 2)} {long.Abs(-3)} {int.IsEvenInteger(4)} {double.Sqrt(9)}");
Console.WriteLine($"{Whole(2.5)} {Whole("7")} {Whole(DayOfWeek.Friday)} {Convert.ChangeType("5", typeof(long)).GetType()} {Type.GetTypeCode(typeof(DayOfWeek))} {byte.CreateTruncating(300)}");

static string Whole<T>(T value) where T : IConvertible => $"{value.ToInt32(null)}:{value.GetTypeCode()}";
static void Bump<T>(ref T counter) where T : ICounter => counter.Bump();
static void BumpCopy<T>(T counter) where T : struct, ICounter => counter.Bump();
static string Text<T>(T value) => value?.ToString() ?? typeof(T).Name;
static T Max<T>(T a, T b) where T : IComparable<T> => a.CompareTo(b) >= 0 ? a : b;
static T Make<T>() where T : new() => new T();
static int Fold<T>(params int[] values) where T : IMonoid => values.Aggregate(T.Unit, T.Combine);
static T Sum<T>(params T[] values) where T : INumber<T> => values.Aggregate(T.Zero, (sum, value) => sum + value);
static T Mean<T>(params T[] values) where T : INumber<T> => Sum(values) / T.CreateChecked(values.Length);
static T Gcd<T>(T a, T b) where T : IBinaryInteger<T> => b == T.Zero ? T.Abs(a) : Gcd(b, a % b);
static string Limits<T>() where T : IMinMaxValue<T>, INumber<T> => $"{T.MinValue}..{T.MaxValue - T.One} {T.MinValue < T.MaxValue}";
static string Bits<T>(T value) where T : IBinaryInteger<T> => $"{T.PopCount(value)} {value >> 4} {value << 1} {~value & value}";
static T Hypot<T>(T a, T b) where T : IFloatingPointIeee754<T> => T.Sqrt(a * a + b * b);
static T Read<T>(string text) where T : IParsable<T> => T.Parse(text, null);

interface IMapper { TOut Map<TIn, TOut>(TIn value, Func<TIn, TOut> map); }
interface ICounter { int Count { get; } void Bump(); int Twice() => 2 * Count; }
interface IMonoid { static abstract int Unit { get; } static abstract int Combine(int a, int b); }
struct Counter : ICounter { public int Count { get; set; } public void Bump() => Count++; }
struct Product : IMonoid { public static int Unit => 1; public static int Combine(int a, int b) => a * b; }
static class Cache<T> { public static int Hits; }

class Visitor : IMapper
{
    public virtual string Visit<T>(T value) => $"{typeof(T).Name}:{value}";
    public virtual TOut Map<TIn, TOut>(TIn value, Func<TIn, TOut> map) => map(value);
}

class Loud : Visitor
{
    public override string Visit<T>(T value) => base.Visit(new[] { value }.Length).ToUpper() + base.Visit(value);
    public override TOut Map<TIn, TOut>(TIn value, Func<TIn, TOut> map) => map(default);
}
