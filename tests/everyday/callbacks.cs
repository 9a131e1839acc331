// Native code that calls back, through function pointers and delegates.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Callbacks
{
    [DllImport("libc")] static extern void qsort(void* items, nuint count, nuint size, delegate* unmanaged<int*, int*, int> compare);
    [DllImport("libc", EntryPoint = "qsort")] static extern void Sort(double[] items, nuint count, nuint size, Order compare);
    [DllImport("libc")] static extern int* bsearch(int* key, int* items, nuint count, nuint size, delegate* unmanaged[Cdecl]<int*, int*, int> compare);
    [DllImport("libc")] static extern int abs(int value);
    delegate int Order(ref double a, ref double b);
    delegate long Scale(long value);

    record struct Mixed(float X, float Y, long Tag);
    record struct Large(long A, long B, long C, double D);
    record struct Floats(float A, float B, float C);

    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])] static int Rising(int* a, int* b) => a->CompareTo(*b);
    [UnmanagedCallersOnly] static int Plainly(int* a, int* b) => *a - *b;
    [UnmanagedCallersOnly] static sbyte Small(sbyte a, ushort b, short c, byte d) => (sbyte)(a + b / 1000 + c + d);
    [UnmanagedCallersOnly] static Mixed Swap(Mixed value, float add) => new(value.Y + add, value.X, ~value.Tag);
    [UnmanagedCallersOnly] static Large Grow(int by, Large value) => value with { A = value.C + by, D = value.D * 2 };
    [UnmanagedCallersOnly] static Floats Turn(Floats value) => new(value.B, value.C, value.A);
    [UnmanagedCallersOnly] static void Greet() => Console.WriteLine("hello");

    [UnmanagedCallersOnly]
    static double Many(int a, long b, int c, long d, int e, long f, int g, long h, long i, long j,
        double k, float l, double m, double n, double o, double p, double q, double r, double s, double t) =>
        a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + k + l * 2 + m + n + o + p + q + r * 3 + s * 4 + t * 5;

    /// Collects, throws and calls C again, all with C's frames on the stack.
    [UnmanagedCallersOnly]
    static int Busily(int* a, int* b)
    {
        var kept = new List<int> { abs(*a), abs(*b) };
        GC.Collect();
        int* inner = stackalloc int[] { 2, 1 };
        qsort(inner, 2, sizeof(int), &Plainly);
        try { throw new InvalidOperationException(); }
        catch (InvalidOperationException) { return (kept[1] - kept[0]) * inner[0]; }
    }

    static void Main()
    {
        int[] numbers = [5, -9, 3, 0, -1, 7];
        string alive = string.Concat("still ", numbers.Length);
        fixed (int* first = numbers)
        {
            qsort(first, 6, sizeof(int), &Busily);
            Console.WriteLine(string.Join(' ', numbers) + " " + alive);
            qsort(first, 6, sizeof(int), &Plainly);
            int key = 3;
            Console.WriteLine(string.Join(' ', numbers) + " at " + (bsearch(&key, first, 6, sizeof(int), &Rising) - first));
        }

        ((delegate* unmanaged<void>)&Greet)();
        Console.WriteLine(((delegate* unmanaged<sbyte, ushort, short, byte, sbyte>)&Small)(-100, 60000, -300, 250));
        Console.WriteLine(((delegate* unmanaged<Mixed, float, Mixed>)&Swap)(new(1.5f, 2.5f, 7), 10));
        Console.WriteLine(((delegate* unmanaged<int, Large, Large>)&Grow)(-4, new(1, 2, 3, 4.25)));
        Console.WriteLine(((delegate* unmanaged<Floats, Floats>)&Turn)(new(1, 2, 3)));
        delegate* unmanaged<int, long, int, long, int, long, int, long, long, long,
            double, float, double, double, double, double, double, double, double, double, double> many = &Many;
        Console.WriteLine(many(-1, 2, -3, 4, -5, 6, -7, 8, 9, 10, 0.5, 1.5f, 2, 3, 4, 5, 6, 7, 8, 9));

        double[] values = [2.5, -1, 9];
        int direction = -1;
        Sort(values, 3, sizeof(double), (ref double a, ref double b) => direction * a.CompareTo(b));
        Console.WriteLine(string.Join(' ', values));
        Scale triple = value => 3 * value;
        nint pointer = Marshal.GetFunctionPointerForDelegate(triple);
        GC.Collect();
        Console.WriteLine($"{((delegate* unmanaged<long, long>)pointer)(14)} {pointer == Marshal.GetFunctionPointerForDelegate(triple)}");
    }
}
