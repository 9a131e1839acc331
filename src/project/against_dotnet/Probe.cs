// Reports how the runtime that runs it lays out types and passes arguments, in JSON: a line with the
// size of Vector<T>, then a line for each assembly.
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Probe
{
    const BindingFlags Own = BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.NonPublic;

    static void Main(string[] arguments)
    {
        using var output = new StreamWriter(Console.OpenStandardOutput());
        output.WriteLine(sizeof(System.Numerics.Vector<byte>));
        foreach (var path in arguments[1..])
        {
            bool isFramework = Path.GetDirectoryName(path) == Path.GetDirectoryName(typeof(object).Assembly.Location);
            var assembly = isFramework ? Assembly.Load(Path.GetFileNameWithoutExtension(path)) : Assembly.LoadFrom(path);
            var reports = arguments[0] == "layouts" ? Layouts(assembly) : Calls(assembly);
            output.WriteLine(List(reports));
        }
    }

    static string List<T>(IEnumerable<T> items) => $"[{string.Join(',', items)}]";

    /// [token, size, [[field's token, offset], ...]] for each type that is not generic and loads.
    static IEnumerable<string> Layouts(Assembly assembly)
    {
        Type[] types;
        try { types = assembly.GetTypes(); }
        catch (ReflectionTypeLoadException partly) { types = partly.Types; }
        foreach (var type in types)
        {
            if (type == null || type.ContainsGenericParameters || type.IsInterface || type == typeof(void) || type == typeof(string))
                continue;
            var fields = type.GetFields(Own | BindingFlags.Instance).Select(it => $"[{it.MetadataToken},{Offset(it)}]");
            yield return $"[{type.MetadataToken},{Size(type)},{List(fields)}]";
        }
    }

    // No API gives these two. A MethodTable has the size of an object at 4, and a FieldDesc has the
    // offset in the low 27 bits at 12.
    static int Size(Type type) => type.IsValueType ? RuntimeHelpers.SizeOf(type.TypeHandle) : *(int*)(type.TypeHandle.Value + 4);
    static int Offset(FieldInfo field) => (*(int*)(field.FieldHandle.Value + 12) & 0x7FFFFFF) + (field.DeclaringType.IsValueType ? 0 : 8);

    struct Integers { public long First, Second; }
    struct Floats { public double First, Second; }
    [InlineArray(64)] struct Stack { long word; }

    /// Calls each method of `Callees` as if it took every System V argument register and 64 words of
    /// stack, all different. It copies what it takes for its arguments to `Seen`, and returns `Result`.
    ///
    /// Integer register n points to a buffer, and has 1 + n in its low byte. Vector register n has 16 + n
    /// there, and stack word n has 32 + n. Byte n of `Result` is n + 1.
    ///
    /// On Windows it passes four positions in both kinds of register, and then stack words. Each integer
    /// is a pointer to a buffer, whose first byte is the pointer's low byte plus 128.
    ///
    /// Gives [token, bytes of Seen, [low bytes of rax, rdx], [of xmm0, xmm1], first byte of each buffer].
    static IEnumerable<string> Calls(Assembly assembly)
    {
        var callees = assembly.GetType("Callees");
        var seen = new byte[512];
        callees.GetField("Seen").SetValue(null, seen);
        callees.GetField("Result").SetValue(null, Enumerable.Range(1, 255).Select(it => (byte)it).ToArray());
        var memory = (nint)NativeMemory.AlignedAlloc(Buffers * BufferSize, 256);
        var reports = new List<string>();
        foreach (var method in callees.GetMethods(BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.Static | BindingFlags.Instance))
        {
            Array.Clear(seen);
            bool isWindows = OperatingSystem.IsWindows();
            var integers = isWindows ? new Integers { First = CallOnWindows<long>(method, memory) } : Call<Integers>(method, memory);
            var floats = isWindows ? new Floats { First = CallOnWindows<double>(method, memory) } : Call<Floats>(method, memory);
            byte[] inIntegers = [(byte)integers.First, (byte)integers.Second];
            byte[] inFloats = [*(byte*)&floats.First, *(byte*)&floats.Second];
            var buffers = Enumerable.Range(0, 6).Select(n => *(byte*)Buffer(memory, n, 1 + n));
            reports.Add($"[{method.MetadataToken},{List(seen)},{List(inIntegers)},{List(inFloats)},{List(buffers)}]");
        }
        return reports;
    }

    const int Buffers = 16, BufferSize = 1 << 16;

    static long Buffer(nint memory, int n, int lowByte) => memory + n * BufferSize + lowByte;

    static long Marked(nint memory, int n, int lowByte)
    {
        *(byte*)Buffer(memory, n, lowByte) = (byte)(lowByte + 128);
        return Buffer(memory, n, lowByte);
    }

    static T Call<T>(MethodInfo method, nint memory) where T : struct
    {
        long Integer(int n) => Marked(memory, n, 1 + n);
        double Float(int n) => BitConverter.Int64BitsToDouble(16 + n);
        var stack = new Stack();
        for (int n = 0; n < 64; n++) stack[n] = 32 + n;
        var code = (delegate*<long, long, long, long, long, long, double, double, double, double, double, double, double, double, Stack, T>)
            method.MethodHandle.GetFunctionPointer();
        return code(Integer(0), Integer(1), Integer(2), Integer(3), Integer(4), Integer(5),
            Float(0), Float(1), Float(2), Float(3), Float(4), Float(5), Float(6), Float(7), stack);
    }

    [DllImport("kernel32")] static extern byte* VirtualAlloc(nint address, nint size, int type, int protection);
    static byte* thunk;

    /// No signature fills both registers of a position, so a few instructions do that on the way.
    static T CallOnWindows<T>(MethodInfo method, nint memory) where T : struct
    {
        const int CommitAndReserve = 0x3000, ReadWriteAndExecute = 0x40;
        if (thunk == null) thunk = VirtualAlloc(0, 4096, CommitAndReserve, ReadWriteAndExecute);
        var bytes = new List<byte>();
        // mov eax, 16 + n; movd xmmN, eax
        for (int n = 0; n < 4; n++) bytes.AddRange([0xB8, (byte)(16 + n), 0, 0, 0, 0x66, 0x0F, 0x6E, (byte)(0xC0 + 8 * n)]);
        // mov rax, method; jmp rax
        bytes.AddRange([0x48, 0xB8, .. BitConverter.GetBytes((long)method.MethodHandle.GetFunctionPointer()), 0xFF, 0xE0]);
        bytes.CopyTo(new Span<byte>(thunk, 4096));

        long At(int n) => Marked(memory, n, n < 4 ? 1 + n : 32 + n);
        var code = (delegate*<long, long, long, long, long, long, long, long, long, long, long, long, long, long, long, long, T>)thunk;
        return code(At(0), At(1), At(2), At(3), At(4), At(5), At(6), At(7), At(8), At(9), At(10), At(11), At(12), At(13), At(14), At(15));
    }
}
