// Guid, Half, TimeSpan, the clocks, and arrays without their element type.
using System.Numerics;

var id = new Guid("00112233-4455-6677-8899-AABBCCDDEEFF");
foreach (string format in new[] { "D", "n", "B", "P", "X" })
    Console.WriteLine($"{id.ToString(format)} {Guid.Parse(id.ToString(format)) == id} {Guid.TryParseExact(id.ToString(), format, out _)}");
Console.WriteLine($"{Guid.Empty} {Convert.ToHexString(id.ToByteArray())} {new Guid(id.ToByteArray(true), true).Equals(id)} {id.GetHashCode()} {id:N}");
Console.WriteLine($"{new Guid(-1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11).CompareTo(id)} {Guid.Empty < id} {Guid.TryParse("0011-2233", out _)} {Guid.TryParse((string)null, out _)}");
Console.WriteLine($"{Enumerable.Range(0, 100).Select(_ => Guid.NewGuid()).Distinct().Count()} {Guid.NewGuid().Version} {Guid.NewGuid().Variant >> 2}");

// Values from all over the range, and the halfway points between neighbours.
long digest = 0;
for (int bits = 0; bits < 0x10000; bits += 97)
{
    Half half = BitConverter.UInt16BitsToHalf((ushort)bits), next = BitConverter.UInt16BitsToHalf((ushort)(bits + 1));
    if (Half.IsNaN(half)) continue;
    digest = digest * 31 + BitConverter.SingleToInt32Bits((float)half) + BitConverter.HalfToUInt16Bits((Half)(((double)half + (double)next) / 2));
    if (bits % 5 == 0) Console.Write(half + " ");
}
Console.WriteLine(digest);
Half third = (Half)1 / (Half)3;
Console.WriteLine($"{third} {third * third + Half.One} {third:F5} {Half.MaxValue} {Half.Epsilon} {(Half)65520f} {(Half)65519.9} {(Half)1e-9} {(Half)(-1e300)} {Half.NaN} {Half.NegativeZero}");
Console.WriteLine($"{Half.NaN == Half.NaN} {Half.NaN.Equals(Half.NaN)} {Half.Zero == Half.NegativeZero} {(int)Half.Parse("-2049")} {Half.Sqrt(third)} {Twice(third)} {float.CreateChecked(third)}");
static T Twice<T>(T value) where T : INumber<T> => value + value;

foreach (string text in new[] { "5", "-1.02:03", "1:2:3.5", "3:04:05:06", " 00:01:00 ", "30:10:05", "0:60", "1:x", "" })
    Try(() => TimeSpan.Parse(text));

// The clocks count from when the system started.
Console.WriteLine($"{Environment.TickCount != 0} {Environment.TickCount64 > 1000} {System.Diagnostics.Stopwatch.GetTimestamp() > System.Diagnostics.Stopwatch.Frequency}");

Array keys = new[] { 4, 2, 9, 1 }, names = new[] { "d", "b", "i", "a" };
Array.Reverse(keys, 1, 3);
Array.Sort(keys, names, 0, 3);
Console.WriteLine($"{string.Join(' ', (int[])keys)} {string.Join(' ', (string[])names)} {Array.BinarySearch(keys, 0, 3, 5)} {Array.IndexOf(keys, 9, 1)} {Array.LastIndexOf(keys, 7)}");
Try(() => { Array.Reverse(keys, 3, 2); return 0; });
Try(() => { Array.Reverse(new int[2, 2]); return 0; });
Console.WriteLine($"{Math.BitIncrement(1.0)} {MathF.BitDecrement(0)} {Math.ILogB(1e-310)} {Math.BigMul(-3L, long.MaxValue, out long low)} {low} {Math.MaxMagnitude(-2, 2)} {float.IsSubnormal(1e-40f)}");

Console.WriteLine($"{decimal.Remainder(decimal.Add(7.5m, 'a'), 4)} {new decimal([5, 0, 0, -0x7FFF0000])} {(char)66m} {Enum.ToObject(typeof(DayOfWeek), (short)2)} {char.TryParse("ab", out _)}");
Console.WriteLine($"{typeof(int[,]).GetArrayRank()} {typeof(Guid).MakeArrayType()} {typeof(int*).IsPointer} {typeof(Math).IsAbstract} {OperatingSystem.IsWindows()} {new InsufficientMemoryException().Message}");
var pile = new System.Collections.Stack();
var line = new System.Collections.Queue();
pile.Push(1);
pile.Push("two");
foreach (object item in pile) line.Enqueue(item);
Thread.Sleep(1);
Console.WriteLine($"{line.Dequeue()} {line.Count} {pile.Peek()} {Thread.CurrentThread.ManagedThreadId == Environment.CurrentManagedThreadId}");

var errors = new StringWriter { NewLine = "|" };
TextWriter original = Console.Error;
Console.SetError(errors);
Console.Error.WriteLine(1.5m);
Console.SetError(original);
Console.SetIn(new StringReader("typed\n"));
Console.WriteLine($"{errors} {Console.Out.NewLine.Length} {Console.ReadLine()} {Console.ReadLine() == null}");

static void Try(Func<object> work)
{
    try { Console.WriteLine(work()); }
    catch (Exception e) { Console.WriteLine(e.GetType().Name); }
}
