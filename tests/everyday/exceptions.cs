// Filters, the order of handlers, and what the library throws.
try
{
    try { throw new Failure(2, new FormatException("inner")); }
    catch (Failure e) when (Note("first filter", e.Code == 1)) { Console.WriteLine("wrong"); }
    finally { Console.WriteLine("inner finally"); }
}
catch (Exception) when (((string)null).Length > 0) { Console.WriteLine("wrong"); }
catch (Failure e) when (Note("second filter", e is { Code: 2, InnerException: FormatException }))
{
    Console.WriteLine($"{e.Message} / {e.GetBaseException().Message}");
}

int zero = args.Length, max = int.MaxValue;
object text = "text", number = 1;
Show(() => 1 / zero);
Show(() => checked(max + 1));
Show(() => (int)text);
Show(() => (string)number);
Show(() => (long)number);
Show(() => (new int[1])[max]);
Show(() => ((object[])new string[1])[0] = 1);
Show(() => ((int?)null).Value);
Show(() => Math.Abs(~max));
Show(() => int.Parse("12x"));
Show(() => int.Parse(null));
Show(() => byte.Parse("300"));
Show(() => Convert.ToInt32(1e20));
Show(() => Convert.ToByte(-max));
Show(() => "abc".Substring(4));
Show(() => "abc".Substring(1, 5));
Show(() => "abc".Substring(-1));
Show(() => "abc"[3]);
Show(() => "abc".Remove(1, 5));
Show(() => "abc".Insert(5, "x"));
Show(() => string.Format("{0", 0));
Show(() => string.Format("a}b", 0));
Show(() => { Array.Copy(new int[1], new string[1], 1); return 0; });
Show(() => StringComparison.Ordinal.CompareTo(1));
Show(() => string.Format("{1}", 0));
Show(() => new List<int>()[0]);
Show(() => { new List<int>().Insert(2, 1); return 0; });
Show(() => new List<int>(-1));
Show(() => new List<int> { 1 }.GetRange(0, 2));
Show(() => new Dictionary<string, int>()["key"]);
Show(() => new Dictionary<string, int>()[null]);
Show(() => new Dictionary<int, int> { { 1, 1 }, { 1, 2 } });
Show(() => new Stack<int>().Pop());
Show(() => new Queue<int>().Peek());
Show(() => new int[0].First());
Show(() => new int[2].Single(x => x == 0));
Show(() => new int[0].Max());
Show(() => new[] { max, 1 }.Sum());
Show(() => new int[2].AsSpan(3).Length);
Show(() => (new int[2])[1..5]);
Show(() => Enum.Parse<StringComparison>("Nope"));
Show(() => zero switch { 1 => 1, 2 => 2 });
Show(() => { var list = new List<int> { 1 }; foreach (int x in list) list.Add(x); return 0; });
Show(() => { var map = new Dictionary<int, int> { [1] = 1 }; foreach (int x in map.Keys) map[x + 1] = 0; return 0; });
Show(() => { Array.Sort(new[] { new object(), new object() }); return 0; });
Show(() => { ArgumentOutOfRangeException.ThrowIfNegativeOrZero(zero); return 0; });
Show(() => { ArgumentOutOfRangeException.ThrowIfGreaterThan(max, 5); return 0; });
Show(() => { ArgumentException.ThrowIfNullOrEmpty(""); return 0; });
Show(() => throw new ArgumentOutOfRangeException("size", 5, "Too big."));
Show(() => throw new AggregateException(new Exception("a"), new IOException("b")));
Show(() => throw new KeyNotFoundException());
Show(() => { var e = new Exception("data"); e.Data["k"] = 1; return $"{e.Data["k"]} {e.Data.Count} {e.Data.Contains("j")}"; });
Show(() => Broken.Value);

static bool Note(string message, bool result) { Console.WriteLine(message); return result; }

static void Show(Func<object> action)
{
    try { Console.WriteLine(action()); }
    catch (Exception e) { Console.WriteLine($"{e.GetType().Name}: {e.Message}"); }
}

class Failure(int code, Exception inner) : Exception($"failed with {code}", inner) { public int Code => code; }
static class Broken { public static int Value; static Broken() => throw new NotImplementedException(); }
