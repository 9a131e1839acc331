// Iterators, `using`, and the interfaces of arrays.
using System.Collections;

foreach (int n in Fibonacci()) { if (n > 50) break; Console.Write(n + " "); }
foreach (string step in Guarded()) { Console.WriteLine(step); if (step == "b") break; }
var tree = new Tree<int>(4, new(2, new(1), new(3)), new(5));
Console.WriteLine(string.Join(",", tree));
IEnumerator plain = ((IEnumerable)tree).GetEnumerator();
Console.WriteLine($"{plain.MoveNext()} {plain.Current}");
try { plain.Reset(); } catch (NotSupportedException e) { Console.WriteLine(e.Message); }

using (var outer = new Resource("outer"))
using (Resource none = null)
{
    using var inner = new Handle(7);
    Console.WriteLine("body");
}
var closed = new Resource("closed");
closed.Dispose();
try { closed.Use(); } catch (ObjectDisposedException e) { Console.WriteLine(e.Message); }

IList<int> list = new[] { 3, 1, 2 };
list[0] = 9;
IReadOnlyList<object> objects = new[] { "x", "y" };
Console.WriteLine($"{list.Count} {list[0]} {list.IndexOf(2)} {list.Contains(5)} {list.IsReadOnly} {objects[1]} {objects.Count}");
foreach (object item in objects) Console.Write(item);
try { list.Add(1); } catch (NotSupportedException e) { Console.WriteLine(e.Message); }
try { _ = list[3]; } catch (ArgumentOutOfRangeException e) { Console.WriteLine(e.Message); }
IList untyped = new[] { 1.5, 2.5 };
Console.WriteLine($"{untyped.Count} {untyped[1]} {untyped.Contains(1.5)} {new int[0] is IEnumerable<int>} {(object)new int[0] is IEnumerable<object>}");
foreach (int cell in new[,] { { 1, 2 }, { 3, 4 } }) Console.Write(cell);
foreach (char c in (IEnumerable<char>)"chars") Console.Write(c);
Console.WriteLine();

static IEnumerable<int> Fibonacci() { for (var (a, b) = (0, 1); ; (a, b) = (b, a + b)) yield return a; }

static IEnumerable<string> Guarded()
{
    using var resource = new Resource("iterator");
    try { yield return "a"; yield return "b"; yield return "c"; }
    finally { Console.WriteLine("finally"); }
}

class Tree<T>(T value, Tree<T> left = null, Tree<T> right = null) : IEnumerable<T>
{
    public IEnumerator<T> GetEnumerator()
    {
        foreach (T item in left ?? Enumerable.Empty<T>()) yield return item;
        yield return value;
        foreach (T item in right ?? Enumerable.Empty<T>()) yield return item;
    }

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}

class Resource(string name) : IDisposable
{
    bool disposed;
    public void Use() => ObjectDisposedException.ThrowIf(disposed, this);
    public void Dispose() { disposed = true; Console.WriteLine("dispose " + name); GC.SuppressFinalize(this); }
}

struct Handle(int id) : IDisposable { public void Dispose() => Console.WriteLine("close " + id); }
