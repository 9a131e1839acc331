// Type tests, casts and unboxing.
using System;

class Shape { public int Sides = 3; }
sealed class Square : Shape { public int Side = 2; }

static class Shapes
{
    static int Measure(object item)
    {
        if (item is Square) return ((Square)item).Side;
        if (item is int) return (int)item;
        var shape = item as Shape;
        return shape != null ? shape.Sides : ((string)item).Length;
    }

    static void Main(string[] args)
    {
        var items = new object[1000];
        for (int i = 0; i < items.Length; i++)
            items[i] = new object[] { new Shape(), new Square(), i, "text" }[i % 4];
        int rounds = int.Parse(args[0]), sum = 0;
        for (int round = 0; round < rounds * 1000; round++)
            foreach (object item in items) sum += Measure(item);
        Console.WriteLine(sum);
    }
}
