using System;
using System.Runtime.CompilerServices;

struct Pair { public long First; public byte Second; }
class Animal { }
sealed class Cat : Animal { }
enum Colour { Red }

static class Arrays
{
    static void Try(string what, Func<object> action)
    {
        try { Console.WriteLine($"{what}: {action() ?? "null"}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}"); }
    }

    static string Shape(Array array)
    {
        string text = $"{array.Rank} {array.Length}";
        for (int dimension = 0; dimension < array.Rank; dimension++)
            text += $" [{array.GetLowerBound(dimension)} {array.GetLength(dimension)} {array.GetUpperBound(dimension)}]";
        return text;
    }

    static void Ranks()
    {
        var shifted = (short[,])Array.CreateInstance(typeof(short), new[] { 2, 3 }, new[] { -1, 5 });
        var cube = new Pair[2, 3, 4];
        Console.WriteLine($"{shifted.GetLowerBound(0)} {shifted.GetUpperBound(0)} {shifted.GetUpperBound(1)} {cube.GetLength(2)}");
        Try("of null", () => ((int[,])null).GetLength(0));
        var names = new string[2, 2];
        var reals = new float[1, 2];
        foreach (Array array in new Array[] { new int[3], new int[0], shifted, cube, new byte[1, 2, 3, 4] })
        {
            Console.WriteLine(Shape(array));
            Try("past the rank", () => array.GetLength(array.Rank));
            Try("before it", () => array.GetLowerBound(-1));
        }
        for (int i = -2; i <= 1; i++)
            for (int j = 4; j <= 8; j++)
                Try($"shifted[{i}, {j}]", () => { shifted[i, j] = (short)(-i * j); return --shifted[i, j]; });
        cube[1, 2, 3] = new Pair { First = 7, Second = 8 };
        cube[1, 2, 2].Second += 200;
        Pair last = cube[1, 2, 3];
        names[1, 0] = "b";
        reals[0, 1] = last.First / 2f;
        Console.WriteLine($"{last.First} {last.Second} {cube[1, 2, 2].Second} {names[1, 0]} {reals[0, 1]}");
        Try("third index", () => cube[0, 0, 4].First);
        Try("no array", () => ((int[,])null)[0, 0]);
        Try("wrong element", () => ((object[,])names)[0, 0] = 1);
    }

    static void Copies()
    {
        int[] numbers = { 1, 2, 3, 4, 5, 6 };
        Array.Copy(numbers, 0, numbers, 1, 4);
        Array.Clear(numbers, 4, 1);
        Array.Resize(ref numbers, 7);
        Console.WriteLine(string.Join(",", numbers));
        int[,] grid = { { 1, 2 }, { 3, 4 } }, other = new int[1, 4];
        Array.Clear(grid, 1, 1);
        Array.Copy(grid, other, 4);
        Console.WriteLine($"{other[0, 0]} {other[0, 1]} {other[0, 3]}");
        var objects = new object[2];
        Array.Copy(new[] { "a", "b" }, objects, 2);
        Array.Copy(numbers, 2, objects, 1, 1);
        Console.WriteLine(string.Join(",", objects));
        foreach (var (from, to, count) in new[] { (-1, 0, 1), (0, -1, 1), (0, 0, -1), (7, 7, 0), (8, 0, 0), (6, 0, 2), (0, 6, 2), (1, 1, int.MaxValue) })
            Try($"copy {from} {to} {count}", () => { Array.Copy(numbers, from, new int[7], to, count); return "copied"; });
        Try("no source", () => { Array.Copy(null, numbers, 0); return "copied"; });
        Try("narrowing", () => { Array.Copy(objects, new string[2], 2); return "copied"; });
        Console.WriteLine($"{Unsafe.Add(ref numbers[3], -1)} {Unsafe.As<int, byte>(ref numbers[3])} {Unsafe.SizeOf<Pair>()}");
    }

    static void Casts()
    {
        foreach (object value in new object[] { null, new Animal(), new Cat(), "text", 1, Colour.Red })
        {
            Console.WriteLine($"{value is Cat} {value is Animal} {value as string} {value is int} {value is Colour} {value is int?}");
            Try("its type", () => value.GetType());
            Try("as a cat", () => (Cat)value);
        }
    }

    static void Main()
    {
        Ranks();
        Copies();
        Casts();
        foreach (double x in new[] { -2.5, -0.4, 0.5, 1.5, 2.7, 1e300, double.NaN })
            Console.WriteLine($"{Math.Floor(x)} {Math.Ceiling(x)} {Math.Truncate(x)} {Math.Round(x)} {MathF.Floor((float)x) > 0} {MathF.Round((float)(x % 9))}");
        Console.WriteLine($"{Math.Floor(-2.5)} {Math.Ceiling(-0.5)} {Math.Truncate(2.9)} {Math.Round(2.5)} {long.MinValue.ToString()} {ulong.MaxValue.ToString()}");
    }
}
