using System;
using System.Runtime.CompilerServices;
using System.Threading;

interface IItem { int Price(); }
class Book : IItem { public int Pages = 300; public int Price() => Pages / 10; }
class Pen : IItem { public int Price() => 2; }

static class Shop
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Sum(IItem[] items)
    {
        int total = 0;
        foreach (var item in items)
            total += item.Price();
        return total;
    }

    // Compiled once. An OSR version's listing could mix with the Tier-1 listing of Sum.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    static int Main(string[] arguments)
    {
        var items = new IItem[100];
        for (int i = 0; i < items.Length; i++)
            items[i] = i % 10 == 9 ? new Pen() : new Book();
        for (int round = 0; round < 12; round++)
        {
            for (int i = 0; i < 3000; i++)
                Sum(items);
            Thread.Sleep(110);
        }
        Console.WriteLine("hot");
        switch (arguments.Length > 0 ? arguments[0] : "")
        {
            case "exit": return 3;
            case "throw": throw new Exception("unhandled");
            case "wait": Thread.Sleep(60_000); break;
            case "read": Console.ReadLine(); break;
        }
        Console.WriteLine("done");
        return 0;
    }
}
