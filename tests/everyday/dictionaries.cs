// Dictionary, HashSet and their sorted kin, with the order in which they list their items.
var counts = new Dictionary<string, int>(StringComparer.OrdinalIgnoreCase);
foreach (string word in "the cat and The dog and THE bird".Split(' ')) counts[word] = counts.GetValueOrDefault(word) + 1;
Show(counts);
Console.WriteLine($"{counts.TryAdd("Cat", 9)} {counts.ContainsValue(3)} {counts.Remove("and", out int removed)} {removed} {counts.TryGetValue("x", out removed)} {removed}");
foreach (var (word, count) in counts) { if (word == "cat") counts.Remove(word); else counts[word] = count * 2; }
counts.Add("new", 0);
Show(counts.Keys);
Show(counts.Values);
IReadOnlyDictionary<string, int> view = new Dictionary<string, int>(counts);
Console.WriteLine($"{view.Count} {view["dog"]} {view.ContainsKey("DOG")} {counts.Keys.Count} {counts.Keys.Contains("NEW")}");

var random = new Random(7);
var map = new Dictionary<int, int>();
var set = new HashSet<long>();
for (int step = 0; step < 2000; step++)
{
    int key = random.Next(60);
    if (random.Next(3) == 0) { map.Remove(key); set.Remove(key * 1024L); }
    else { map[key] = step; set.Add(key * 1024L); }
}
Show(map);
map.TrimExcess();
map[-1] = 0;
Show(map.Keys);
Show(set);

var letters = new HashSet<char>("mississippi river");
letters.IntersectWith("primes");
letters.UnionWith("xyz");
Show(letters);
letters.ExceptWith("my");
letters.SymmetricExceptWith("abzp");
letters.Add('!');
Show(letters);
Console.WriteLine($"{letters.IsSupersetOf("ab")} {letters.IsSubsetOf("ab")} {letters.Overlaps("qa")} {letters.SetEquals(letters.ToList())} {letters.RemoveWhere(char.IsLetter)}");
Console.WriteLine($"{new HashSet<string> { null, null, "" }.Count} {new HashSet<Plain> { new(1, "a"), new(1, "a") }.Count} {new HashSet<Key> { new(1), new(11), new(2) }.Count}");

var sorted = new SortedDictionary<string, int> { ["pear"] = 1, ["Fig"] = 2, ["apple"] = 3 };
sorted["pear"]++;
sorted.Remove("Fig");
foreach (var pair in sorted) Console.Write(pair);
foreach (string key in sorted.Keys) Console.Write(key);
var table = new SortedList<int, char> { { 2, 'b' }, { 1, 'a' } };
var ordered = new SortedSet<int> { 5, 1, 3, 1 };
Console.WriteLine($"{table.Keys[0]} {table.Values[1]} {table.IndexOfKey(2)} {ordered.Min} {ordered.Max}");
Show(ordered.Reverse());

static void Show<T>(IEnumerable<T> items) => Console.WriteLine(string.Join(" ", items));

struct Plain(int number, string text) { public int Number = number; public string Text = text; }

class Key(int id)
{
    int Digit => id % 10;
    public override bool Equals(object other) => other is Key key && key.Digit == Digit;
    public override int GetHashCode() => HashCode.Combine(Digit, "digit");
}
