// List, Stack, Queue and their kin, and the methods of Array.
var list = new List<int> { 5, 3, 8 };
list.AddRange([1, 9, 3]);
list.Insert(1, 7);
list.InsertRange(0, list);
list.Remove(8);
list.RemoveAt(0);
list.RemoveRange(1, 2);
Show(list);
Console.WriteLine($"{list.Count} {list.Capacity} {list.IndexOf(3)} {list.LastIndexOf(3)} {list.Find(x => x > 7)} {list.FindLastIndex(x => x > 7)} {list.Exists(x => x < 0)} {list.RemoveAll(x => x == 3)}");
list.Sort();
Console.WriteLine($"{list.BinarySearch(7)} {list.BinarySearch(6)} {list[^1]} {list.TrueForAll(x => x > 0)} {list.AsReadOnly().Count} {list}");
list.Reverse();
Show(list[1..4].ConvertAll(x => x / 2.0));

// Equal keys show whether the sort moves items as .NET's does.
var random = new Random(42);
foreach (int size in new[] { 2, 3, 9, 17, 120 })
{
    var items = Enumerable.Range(0, size).Select(id => (Key: random.Next(6), Id: id)).ToList();
    items.Sort((a, b) => a.Key.CompareTo(b.Key));
    Show(items.Select(item => item.Id));
}
int[] keys = [3, 1, 2, 1];
string[] labels = ["c", "a", "b", "A"];
Array.Sort(keys, labels);
Array.Reverse(keys, 1, 3);
Array.Resize(ref keys, 6);
Array.Fill(keys, 7, 4, 1);
Show(labels.Zip(keys));
Console.WriteLine($"{Array.IndexOf(labels, "b")} {Array.FindAll(keys, x => x > 1).Length} {Array.BinarySearch([1, 3, 5], 4)} {Array.FindIndex(keys, x => x == 7)}");

var stack = new Stack<char>("abc");
stack.Push('d');
Console.WriteLine($"{stack.Pop()} {stack.Peek()} {stack.Count} {stack.Contains('a')} {new string(stack.ToArray())} {stack.TryPop(out char top)} {top}");
var queue = new Queue<int>();
for (int i = 0; i < 20; i++) { queue.Enqueue(i); if (i % 3 == 0) queue.Dequeue(); }
Show(queue);
var urgent = new PriorityQueue<int, int>();
for (int i = 0; i < 30; i++) urgent.Enqueue(i, random.Next(4));
while (urgent.TryDequeue(out int id, out int priority)) Console.Write($"{priority}:{id} ");
var linked = new LinkedList<string>(["b", "d"]);
linked.AddFirst("a");
linked.AddAfter(linked.Find("b"), "c");
linked.RemoveLast();
var moved = linked.First;
linked.Remove(moved);
linked.AddLast(moved);
Show(linked.Append(linked.Last.Previous.Value));

static void Show<T>(IEnumerable<T> items) => Console.WriteLine(string.Join(" ", items));
