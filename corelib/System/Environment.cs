namespace System
{
    public static class Environment
    {
        public static extern int ExitCode { [MethodImpl(InternalCall)] get; [MethodImpl(InternalCall)] set; }
        [MethodImpl(InternalCall)] public static extern void Exit(int exitCode);
        [MethodImpl(InternalCall)] public static extern void FailFast(string message);
        [MethodImpl(InternalCall)] public static extern string GetEnvironmentVariable(string variable);

        public static string NewLine => "\n";
        public static bool Is64BitProcess => true;
        public static int ProcessorCount => 1;
        public static int CurrentManagedThreadId => 1;
        public static long TickCount64 => Diagnostics.Stopwatch.GetTimestamp() / 1_000_000;
        public static int TickCount => (int)TickCount64;
    }

    /// There is one generation, and finalizers never run.
    public static class GC
    {
        [MethodImpl(InternalCall)] public static extern void Collect();
        [MethodImpl(InternalCall)] public static extern int CollectionCount(int generation);
        [MethodImpl(InternalCall)] public static extern long GetTotalMemory(bool forceFullCollection);
        [MethodImpl(NoInlining)] public static void KeepAlive(object obj) { }
        public static void Collect(int generation) => Collect();
        public static void WaitForPendingFinalizers() { }
        public static void SuppressFinalize(object obj) { }
    }
}

namespace System.Diagnostics
{
    public class Stopwatch
    {
        public static readonly long Frequency = 1_000_000_000;
        public static readonly bool IsHighResolution = true;
        [MethodImpl(InternalCall)] public static extern long GetTimestamp();

        long elapsed, started;

        public bool IsRunning { get; private set; }
        public long ElapsedTicks => IsRunning ? elapsed + GetTimestamp() - started : elapsed;
        public long ElapsedMilliseconds => ElapsedTicks / 1_000_000;
        public TimeSpan Elapsed => GetElapsedTime(0, ElapsedTicks);
        public static TimeSpan GetElapsedTime(long startingTimestamp) => GetElapsedTime(startingTimestamp, GetTimestamp());
        public static TimeSpan GetElapsedTime(long startingTimestamp, long endingTimestamp) => new((endingTimestamp - startingTimestamp) / 100);

        public static Stopwatch StartNew() { var watch = new Stopwatch(); watch.Start(); return watch; }
        public void Start() { Stop(); started = GetTimestamp(); IsRunning = true; }
        public void Stop() { elapsed = ElapsedTicks; IsRunning = false; }
        public void Reset() { elapsed = 0; IsRunning = false; }
        public void Restart() { Reset(); Start(); }
    }
}
