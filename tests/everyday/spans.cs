// Span, stackalloc, ranges, `params` and collection expressions.
using System.Buffers.Binary;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

Span<int> numbers = stackalloc int[] { 5, 3, 8, 1, 9, 2 };
numbers[1..4].Sort();
numbers[^1] *= 10;
foreach (ref int number in numbers[..2]) number++;
Show(numbers);
numbers[..3].CopyTo(numbers[1..]);
numbers.Reverse();
Show(numbers);
Console.WriteLine($"{numbers.IndexOf(6)} {numbers.Contains(7)} {numbers.SequenceEqual([20, 9])} {numbers.StartsWith([20, 9])} {numbers.TryCopyTo(new int[2])} {numbers.ToString()}");
Span<byte> bytes = args.Length < 9 ? stackalloc byte[8] : new byte[8];
BinaryPrimitives.WriteInt32BigEndian(bytes, 0x01020304);
bytes[4..].Fill(0xFF);
Show(MemoryMarshal.Cast<byte, int>(bytes));
Console.WriteLine($"{BitConverter.ToString(bytes.ToArray())} {BitConverter.ToUInt16(bytes)} {"abc"u8[1]} {Primes[3]} {Primes.BinarySearch(6)}");

ReadOnlySpan<char> line = " key = some value ";
int mark = line.IndexOf('=');
Console.WriteLine($"[{line[..mark].Trim()}] [{line[(mark + 1)..].Trim().ToString()}] {line.Trim().StartsWith("key")} {line.Equals(" KEY", StringComparison.OrdinalIgnoreCase)} {line.Count('e')}");
ReadOnlySpan<char> fields = "1,22,,333";
foreach (Range field in fields.Split(',')) Console.Write($"{field}={fields[field].Length} ");
Memory<int> memory = new[] { 1, 2, 3, 4 };
memory.Slice(1, 2).Span.Clear();
Show(memory.Span);
var segment = new ArraySegment<int>([1, 2, 3, 4], 1, 3);
Show(segment.Slice(1));
Console.WriteLine($"{segment.Sum()} {segment[0]} {numbers[..3].Overlaps(numbers[2..])} {numbers[..2].Overlaps(numbers[2..])}");

Console.WriteLine($"{Total()} {Total(1)} {Total(1, mark, 3)} {Count()} {Count("a", 1, null)} {Last("x", "y", line.ToString())} {Listed(1, 2)}");
int[] array = [1, 2, 3];
List<int> list = [0, .. array, .. numbers[..1], 4], literal = [mark, 2];
int[] joined = [.. list, .. array[^2..], .. Enumerable.Range(7, 2)];
IReadOnlyList<int> view = [mark, .. array];
IEnumerable<string> one = ["one"], many = [.. one, "two"];
HashSet<int> set = [1, 1, .. literal];
Span<string> names = ["a", line.ToString()];
ReadOnlySpan<object> widened = names;
Show(joined);
Console.WriteLine($"{view[1]} {view.Count} {string.Join("", many)} {set.Count} {widened.Length} {array.Contains(2)} {^2} {(1..^1).GetOffsetAndLength(5)}");
list.AddRange(8, 9);
Show(CollectionsMarshal.AsSpan(list));
var four = new Four();
for (int i = 0; i < 4; i++) four[i] = i * i;
Show(four);

static void Show(ReadOnlySpan<int> values) => Console.WriteLine(string.Join(" ", values.ToArray()));
static int Total(params ReadOnlySpan<int> values) { int total = 0; foreach (int value in values) total += value; return total; }
static int Count(params object[] values) => values.Length;
static string Last(params IEnumerable<string> values) => values.Last();
static int Listed(params List<int> values) => values.Count;

partial class Program { static ReadOnlySpan<int> Primes => [2, 3, 5, 7, 11]; }
[InlineArray(4)] struct Four { int first; }
