// What the optimiser rewrites: cloned loops, structs that come back in registers, calls on boxes
// that are never made, ordered accesses, and shifts inside other operations.
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

interface ICounter { int Add(int amount); }
struct Counter : ICounter { public int Total; public int Add(int amount) => Total += amount; }
record struct Small(sbyte A, byte B, short C, ushort D, bool E);
record struct Floats(float X, float Y, float Z);
record struct Mixed(float F, int I, double D);
record struct Named(string Name, int Low, int High);
record struct Wide(long A, long B, long C, long D, long E, long F, long G, long H, long I);
class Box { public int Value; public volatile sbyte Tiny; public volatile short Half; public volatile float Real; public Wide Wide; }

static class Optimised
{
    static int[] seen = new int[8];

    static void Try(string what, Func<object> action)
    {
        Array.Clear(seen);
        try { Console.Write($"{what}: {action()}"); }
        catch (Exception e) { Console.Write($"{what}: {e.GetType().Name}"); }
        Console.WriteLine($" {string.Join(",", seen)}");
    }

    [MethodImpl(NoInlining)]
    static int Copy(int[] from, int[] to, int start, int end)
    {
        int i = start;
        for (; i < end; i++) to[i] = from[i] + 1;
        return i;
    }

    [MethodImpl(NoInlining)]
    static int Inclusive(int[] from, int[] to, int start, int end)
    {
        for (int i = start; i <= end; i += 3)
        {
            if (from[i] == 4) continue;
            if (from[i] == 6) return -i;
            to[i] = 1;
        }
        return 0;
    }

    [MethodImpl(NoInlining)]
    static int AfterTheStep(int[] from, int[] to, int start, int end)
    {
        int i = start;
        while (i < end) { to[i] = 1; i++; to[0] += from[i]; }
        return i;
    }

    [MethodImpl(NoInlining)]
    static int Spans(Span<int> from, Span<int> to, int start, int end)
    {
        for (int round = 0; round < 2; round++)
            for (int i = start; i < from.Length; i++) to[i] += from[i] + end;
        return 0;
    }

    [MethodImpl(NoInlining)]
    static int Swapping(int[] from, int[] to, int start, int end)
    {
        for (int i = start; i < end; i++) { to[i] = 1; (from, to) = (to, from); }
        return 0;
    }

    static void Loops()
    {
        var loops = new Func<int[], int[], int, int, int>[] { Copy, Inclusive, AfterTheStep, Swapping, (a, b, c, d) => Spans(a, b, c, d) };
        for (int loop = 0; loop < loops.Length; loop++)
            foreach (int length in new[] { -1, 0, 5, 8, 9 })
                foreach (var (start, end) in new[] { (0, 0), (0, 5), (0, 8), (1, 7), (-1, 3), (3, -2), (4, 9), (7, int.MaxValue) })
                {
                    int[] from = length < 0 ? null : new int[length];
                    for (int i = 0; i < length; i++) from[i] = i;
                    Try($"loop {loop}, {length}, {start}..{end}", () => loops[loop](from, seen, start, end));
                }
    }

    [MethodImpl(NoInlining)] static T Same<T>(T value) => value;
    [MethodImpl(NoInlining)] static int Store(Box to, Box from) { to.Value = from.Value; return to.Value; }

    static void Results(int n)
    {
        var small = Same(new Small((sbyte)-n, (byte)(200 + n), (short)(-300 * n), (ushort)(60000 + n), n > 1));
        Console.WriteLine(small.A + small.B * 3L + small.C * 1000L + small.D * 7L + (small.E ? 1 : 0));
        var floats = Same(new Floats(n, n * 0.5f, -n));
        var again = Same(floats with { Y = floats.Z });
        Console.WriteLine(floats.X + 10 * floats.Y + 100 * floats.Z + 1000 * again.Y);
        var mixed = Same(new Mixed(n * 0.25f, -n, n * 1.5));
        Console.WriteLine(mixed.F + mixed.I * 10 + mixed.D * 100);
        var named = Same(new Named(new string('x', n), -n, 2));
        GC.Collect();
        Console.WriteLine(named.Name.Length + named.Low * 10 + seen[named.High]);
    }

    [MethodImpl(NoInlining)]
    static long Shifts(int a, long b) => (a + (a << 5)) - (a >> 3) ^ ((uint)a >> 31 | 8) ^ (b - (b >> 63)) ^ ((b << 17) & b) ^ (long)((ulong)b >> 9 | (ulong)a);

    static void Main()
    {
        Loops();
        Results(1);
        Results(3);
        var counter = new Counter { Total = 5 };
        for (int i = 0; i < 2; i++) Console.WriteLine($"{((ICounter)counter).Add(i)} {((object)i).ToString()} {counter.Total}");
        var box = new Box { Tiny = -3, Half = -300, Real = 1.5f, Wide = new Wide(1, 2, 3, 4, 5, 6, 7, 8, 9) };
        var other = Same(new Box { Wide = box.Wide });
        box.Wide = default;
        Console.WriteLine($"{Same(box).Tiny} {box.Half} {box.Real} {box.Wide} {other.Wide}");
        Try("null volatile", () => Same<Box>(null).Half);
        Try("null target", () => Store(null, box));
        Console.WriteLine($"{Shifts(-77777, -1234567890123)} {Shifts(123456, 987654321987)}");
    }
}
