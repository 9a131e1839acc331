// Enums and Nullable.
Access access = Access.Read | Access.Run;
Console.WriteLine($"{Color.Green} {(Color)7} {access} {(Access)0} {(Access)64} {access:D} {access:X} [{Color.Red,-6}] {(int)Color.Blue} {Big.Low} {Color.Blue - 1}");
Console.WriteLine($"{access.HasFlag(Access.Run)} {access & ~Access.Read} {Color.Red.CompareTo(Color.Blue)} {Color.Red.Equals(Color.Red)} {Color.Red.Equals(0)}");
Console.WriteLine($"{string.Join(",", Enum.GetValues<Color>())} {string.Join(",", Enum.GetNames(typeof(Access)))} {Enum.GetName(Color.Blue)} {Enum.IsDefined((Color)3)}");
Console.WriteLine($"{Enum.Parse<Color>("blue", true)} {Enum.Parse(typeof(Access), "Read, Write")} {Enum.TryParse("5", out Color parsed)} {parsed} {Enum.TryParse("x", out parsed)}");
Console.WriteLine($"{Enum.GetUnderlyingType(typeof(Access))} {Convert.ToInt32(Color.Green)} {(int)(object)Color.Green} {(Color)(object)5} {DayOfWeek.Friday + 1}");
foreach (Color color in Enum.GetValues(typeof(Color))) Console.Write(color.ToString().ToLower());
var counts = new Dictionary<Color, int> { [Color.Blue] = 1, [Color.Red] = 2 };
counts[Color.Blue]++;
Console.WriteLine(string.Join(" ", counts.OrderBy(pair => pair.Key)));

int? some = 5, none = null;
Console.WriteLine($"{some + 1} [{none + 1}] {some > none} {some <= none} {none == null} {none ?? -1} {none.GetValueOrDefault()} {none.GetValueOrDefault(3)} {some.Equals(5)} {none.GetHashCode()}");
object boxed = some, empty = none;
Console.WriteLine($"{boxed.GetType()} {empty == null} {boxed is int} {(int?)boxed} {(empty as int?).HasValue} {Nullable.GetUnderlyingType(typeof(int?))} {Nullable.Compare(some, none)}");
bool? unknown = null;
Color? maybe = Color.Green;
(int, string)? pair = (1, "one");
none ??= 8;
Console.WriteLine($"{unknown & false} [{unknown | false}] {maybe} {pair?.Item2.Length} {none} {(double?)some / 2} {maybe is Color.Green}");
List<int?> values = [3, null, 1];
values.Sort();
Console.WriteLine($"{string.Join(",", values)} {values.IndexOf(null)} {values.Contains(3)} {values.Sum()} {values.Max()}");

enum Color { Red, Green = 4, Blue }
enum Big : long { Low = long.MinValue }
[Flags] enum Access : byte { None = 0, Read = 1, Write = 2, Run = 4 }
