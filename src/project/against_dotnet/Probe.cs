// Reports how the runtime that runs it lays out types and passes arguments, in JSON: a line with the
// size of Vector<T>, then a line for each assembly.
using System.Reflection;
using System.Runtime.CompilerServices;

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
    /// Gives [token, bytes of Seen, [low bytes of rax, rdx], [of xmm0, xmm1], first byte of each buffer].
    static IEnumerable<string> Calls(Assembly assembly)
    {
        var callees = assembly.GetType("Callees");
        var seen = new byte[512];
        callees.GetField("Seen").SetValue(null, seen);
        callees.GetField("Result").SetValue(null, Enumerable.Range(1, 255).Select(it => (byte)it).ToArray());
        var memory = (nint)System.Runtime.InteropServices.NativeMemory.AlignedAlloc(7 * 512, 256);
        var reports = new List<string>();
        foreach (var method in callees.GetMethods(BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.Static | BindingFlags.Instance))
        {
            Array.Clear(seen);
            new Span<byte>((void*)memory, 7 * 512).Clear();
            var integers = Call<Integers>(method, memory);
            var floats = Call<Floats>(method, memory);
            byte[] inIntegers = [(byte)integers.First, (byte)integers.Second];
            byte[] inFloats = [*(byte*)&floats.First, *(byte*)&floats.Second];
            var buffers = Enumerable.Range(0, 6).Select(n => *(byte*)(memory + 1 + 513 * n));
            reports.Add($"[{method.MetadataToken},{List(seen)},{List(inIntegers)},{List(inFloats)},{List(buffers)}]");
        }
        return reports;
    }

    static T Call<T>(MethodInfo method, nint memory) where T : struct
    {
        long Integer(int n) => memory + 1 + 513 * n;
        double Float(int n) => BitConverter.Int64BitsToDouble(16 + n);
        var stack = new Stack();
        for (int n = 0; n < 64; n++) stack[n] = 32 + n;
        var code = (delegate*<long, long, long, long, long, long, double, double, double, double, double, double, double, double, Stack, T>)
            method.MethodHandle.GetFunctionPointer();
        return code(Integer(0), Integer(1), Integer(2), Integer(3), Integer(4), Integer(5),
            Float(0), Float(1), Float(2), Float(3), Float(4), Float(5), Float(6), Float(7), stack);
    }
}
