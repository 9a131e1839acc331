// Unsafe, Volatile, Interlocked, Marshal and GCHandle.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

struct Flags { public bool A; public char B; public long C; public byte D; }
[StructLayout(LayoutKind.Sequential, Pack = 2, CharSet = CharSet.Unicode)] struct Packed { byte a; double b; char c; [MarshalAs(UnmanagedType.U1)] bool d; }
[StructLayout(LayoutKind.Explicit)] struct Union { [FieldOffset(0)] int a; [FieldOffset(5)] short b; }
[StructLayout(LayoutKind.Sequential, Size = 13)] struct Sized { int a; }
struct Texts { string a; [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 5)] string b; [MarshalAs(UnmanagedType.ByValArray, SizeConst = 3)] short[] c; Action d; Flags e; }
unsafe struct Buffers { fixed int a[3]; void* b; DayOfWeek c; }
[InlineArray(3)] struct Three { short first; }
struct Empty { }
struct Holder { object a; }
[StructLayout(LayoutKind.Sequential)] class Base { int a; byte b; }
[StructLayout(LayoutKind.Sequential)] class Derived : Base { byte c; }
record struct Point(int X, int Y);

static unsafe class Memory
{
    static void Try(Func<object> work)
    {
        try { Console.WriteLine(work()); }
        catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static GCHandle Hold(GCHandleType type) => GCHandle.Alloc(new int[] { 7 }, type);

    static void Main()
    {
        foreach (Type type in new[] { typeof(bool), typeof(char), typeof(nint), typeof(decimal), typeof(Guid), typeof(Half), typeof(Flags), typeof(Packed), typeof(Union), typeof(Sized),
            typeof(Texts), typeof(Buffers), typeof(Three), typeof(Empty), typeof(Holder), typeof(Derived), typeof(string), typeof(DayOfWeek), typeof(int[]), typeof(int?) })
            Try(() => $"{type.Name} {Marshal.SizeOf(type)}");
        Console.WriteLine($"{Marshal.SizeOf<int>()} {Marshal.SizeOf(new Point())} {Marshal.OffsetOf<Flags>("D")} {Marshal.OffsetOf<Texts>("c")}");
        Try(() => Marshal.OffsetOf<Flags>("E"));

        nint block = Marshal.ReAllocHGlobal(Marshal.AllocHGlobal(4), 32);
        Marshal.StructureToPtr(new Point(3, 4), block, false);
        Marshal.Copy(new long[] { -1 }, 0, block + 8, 1);
        Console.WriteLine($"{Marshal.ReadInt32(block, 4)} {Marshal.PtrToStructure<Point>(block + 4)} {Marshal.PtrToStringUni(Marshal.StringToHGlobalUni("wide"))}");
        Marshal.FreeHGlobal(block);
        void* aligned = NativeMemory.AlignedAlloc(10, 256);
        Console.WriteLine((nint)aligned % 256);
        NativeMemory.AlignedFree(aligned);

        GCHandle strong = Hold(GCHandleType.Normal), pinned = Hold(GCHandleType.Pinned);
        GCHandle[] weak = [.. Enumerable.Range(0, 50).Select(_ => Hold(GCHandleType.Weak))];
        var watched = new WeakReference<int[]>((int[])strong.Target);
        GC.Collect();
        for (int i = 0; i < 1000; i++) _ = new int[] { -1 };
        // A stale word on the stack may keep one or two.
        Console.WriteLine($"{weak.Count(handle => handle.Target == null) > 40} {watched.TryGetTarget(out int[] same) && same == strong.Target} {*(int*)pinned.AddrOfPinnedObject()}");
        Console.WriteLine(((int[])GCHandle.FromIntPtr(GCHandle.ToIntPtr(strong)).Target)[0]);
        Try(() => strong.AddrOfPinnedObject());
        strong.Free();
        Try(() => strong.Target);
        Try(() => GCHandle.Alloc(new string[1], GCHandleType.Pinned));
        Try(() => *(char*)GCHandle.Alloc("text", GCHandleType.Pinned).AddrOfPinnedObject());

        object box = new Point(1, 2);
        Unsafe.Unbox<Point>(box).Y = 5;
        Try(() => box);
        Try(() => Unsafe.Unbox<long>(box));
        int* numbers = stackalloc int[] { 1, 2, 3, 4 };
        ref int last = ref numbers[3];
        Unsafe.CopyBlockUnaligned(numbers, Unsafe.Add<int>(numbers, 2), 4);
        Unsafe.InitBlockUnaligned(Unsafe.Subtract<int>(numbers + 3, 1), 1, 2);
        Unsafe.Copy(numbers + 1, ref last);
        Console.WriteLine($"{Unsafe.Subtract(ref last, (nuint)3)} {Unsafe.SubtractByteOffset(ref last, 8)} {Unsafe.AddByteOffset(ref *numbers, (nuint)8)} {Unsafe.IsAddressLessThanOrEqualTo(ref last, ref last)}");

        byte small = 1;
        double real = double.NaN;
        ulong large = 6;
        DayOfWeek day = DayOfWeek.Monday;
        Volatile.Write(ref small, 200);
        Interlocked.CompareExchange(ref real, -0.0, double.NaN);
        Interlocked.CompareExchange(ref real, 1, 0.0);
        Interlocked.CompareExchange(ref day, DayOfWeek.Friday, DayOfWeek.Monday);
        Console.WriteLine($"{Volatile.Read(ref small)} {Volatile.Read(ref real)} {Interlocked.Or(ref large, 9)} {Interlocked.Decrement(ref large)} {day} {RuntimeHelpers.Equals(1, 1)}");
    }
}
