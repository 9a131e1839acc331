// Has RyuJIT compile every method of an assembly that needs no type arguments, and prints how many
// it compiled and the seconds that the runtime says that took.
using System;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;

const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static
    | BindingFlags.Instance | BindingFlags.DeclaredOnly;

Type[] types = Assembly.Load(args[0]).GetTypes();
long before = JitInfo.GetCompiledMethodCount(true);
TimeSpan start = JitInfo.GetCompilationTime(true);
foreach (Type type in types)
    foreach (MethodBase method in (MethodBase[])[.. type.GetMethods(All), .. type.GetConstructors(All)])
    {
        if (method.ContainsGenericParameters || method.GetMethodBody() == null) continue;
        method.MethodHandle.GetFunctionPointer();
        RuntimeHelpers.PrepareMethod(method.MethodHandle);
    }
Console.WriteLine(FormattableString.Invariant(
    $"{JitInfo.GetCompiledMethodCount(true) - before} {(JitInfo.GetCompilationTime(true) - start).TotalSeconds}"));
