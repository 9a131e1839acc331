// Pattern matching, string switches, records and tuples.
object[] things = [null, 0, -5, 42L, 2.5, 'c', "", "text", new[] { 1, 2, 3, 4 }, new List<int> { 7 }, (1, "a"), new Circle(2), new Box(3, 3), new Box(1, 2), new Point(0, 4)];
foreach (object thing in things) Console.WriteLine(Describe(thing));
foreach (string word in "one two three seven eleven twelve Twelve".Split(' ')) Console.Write($"{Number(word)}{Short(word)} ");

var box = new Box(1, 2) { Name = "box" };
var (width, height) = box with { Height = 5 };
Console.WriteLine($"{box} {width}x{height} {box == new Box(1, 2) { Name = "box" }} {box.Equals(new Circle(1))} {box.GetHashCode() == (box with { }).GetHashCode()}");
Console.WriteLine($"{new Point(1, 2) with { Y = 3 }} {new Point(1, 2) != new Point(1, 2)} {new Pair<int?>(null, [1])}");
var anonymous = new { Name = "n", Size = 1.5 };
Console.WriteLine($"{anonymous} {anonymous.Equals(new { Name = "n", Size = 1.5 })}");

(int Min, int Max) range = (9, 1);
(range.Min, range.Max) = (range.Max, range.Min);
var nine = (1, 2, 3, 4, 5, 6, 7, "eight", (9, 9.5));
Console.WriteLine($"{range} {range == (1, 9)} {nine} {nine.Item8} {nine.Equals(nine)} {(1, "b").CompareTo((1, "a"))} {((string)null, 1)}");
var (first, second) = Tuple.Create(1, "old");
Console.WriteLine($"{Tuple.Create(first, second, 2.5)} {Tuple.Create(1, 2).Equals(Tuple.Create(1, 2))} {ValueTuple.Create(1)}");
var visited = new HashSet<(int, int)> { (0, 0), (0, 1), (0, 0) };
var names = new Dictionary<Point, string> { [new(1, 1)] = "one" };
Console.WriteLine($"{visited.Count} {visited.Contains((0, 1))} {names[new(1, 1)]}");
Console.WriteLine("[key]" is ['[', .. var inside, ']'] ? inside : "no");

static string Describe(object thing) => thing switch
{
    null => "null",
    0 => "zero",
    int and < 0 => "negative",
    long or double => $"number {thing}",
    char and (>= 'a' and <= 'z') => "letter",
    string { Length: 0 } => "empty",
    string text when text.StartsWith('t') => "t-word",
    int[] and [var head, .. var middle, _] => $"{head} then {middle.Length}",
    List<int> and [var only] => $"only {only}",
    (int n, string s) => $"pair {n} {s}",
    Circle(> 1) circle => $"big {circle}",
    Box(var w, var h) when w == h => "square",
    Point(0, var y) => $"on the axis at {y}",
    Shape and not Circle => "some shape",
    _ => "unknown",
};

static int Number(string word) => word switch
{
    "one" => 1, "two" => 2, "three" => 3, "four" => 4, "five" => 5, "six" => 6, "seven" => 7, "eight" => 8, "eleven" => 11, "twelve" => 12, _ => -1,
};

static char Short(ReadOnlySpan<char> word) => word switch { "one" or "two" => 's', "seven" => 'm', _ => '?' };

abstract record Shape { public string Name { get; init; } }
record Circle(double Radius) : Shape;
sealed record Box(int Width, int Height) : Shape;
readonly record struct Point(int X, int Y);
record Pair<T>(T First, List<T> Rest);
