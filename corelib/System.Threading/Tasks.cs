// Tasks on one thread. Work that .NET would give to another thread is queued, and runs while the
// program waits for a task.
using System.Collections.Generic;
using System.Linq;

namespace System.Threading.Tasks;

static class Scheduler
{
    static readonly PriorityQueue<Action, (long Due, long Turn)> queue = new();
    static long turns;

    [MethodImpl(InternalCall)] internal static extern void Sleep(int milliseconds);

    internal static void Post(Action work, int delay = 0) => queue.Enqueue(work, (Environment.TickCount64 + delay, turns++));

    internal static void RunUntil(Task task)
    {
        while (!task.IsCompleted)
        {
            if (!queue.TryDequeue(out Action work, out var when)) Environment.FailFast("The program waits for a task that nothing will complete.");
            if (when.Due > Environment.TickCount64) Sleep((int)(when.Due - Environment.TickCount64));
            work();
        }
    }
}

public class Task
{
    Action continuations;
    Exception error;

    internal Task() { }

    public bool IsCompleted { get; private set; }
    public bool IsFaulted => error != null;
    public bool IsCompletedSuccessfully => IsCompleted && !IsFaulted;
    public AggregateException Exception => IsFaulted ? new(error) : null;
    public TaskAwaiter GetAwaiter() => new(this);
    public ConfiguredTaskAwaitable ConfigureAwait(bool continueOnCapturedContext) => new(this);

    public void Wait()
    {
        Scheduler.RunUntil(this);
        if (IsFaulted) throw Exception;
    }

    /// Like `Wait`, but throws the task's own exception.
    internal void Join()
    {
        Scheduler.RunUntil(this);
        if (IsFaulted) throw error;
    }

    internal void Then(Action continuation)
    {
        if (IsCompleted) Scheduler.Post(continuation);
        else continuations += continuation;
    }

    internal bool TryFinish(Exception error)
    {
        if (IsCompleted) return false;
        (this.error, IsCompleted) = (error, true);
        continuations?.Invoke();
        continuations = null;
        return true;
    }

    public static Task CompletedTask { get; } = FromException(null);
    public static Task FromException(Exception exception) => new() { error = exception, IsCompleted = true };
    public static Task<TResult> FromException<TResult>(Exception exception) => new() { error = exception, IsCompleted = true };
    public static Task<TResult> FromResult<TResult>(TResult result) => new() { value = result, IsCompleted = true };
    public static YieldAwaitable Yield() => default;
    public static Task Delay(TimeSpan delay) => Delay((int)delay.TotalMilliseconds);

    public static Task Delay(int millisecondsDelay)
    {
        var task = new Task();
        if (millisecondsDelay == 0) return CompletedTask;
        if (millisecondsDelay > 0) Scheduler.Post(() => task.TryFinish(null), millisecondsDelay);
        return task;
    }

    public static async Task Run(Action action) { await Yield(); action(); }
    public static async Task Run(Func<Task> function) { await Yield(); await function(); }
    public static async Task<TResult> Run<TResult>(Func<TResult> function) { await Yield(); return function(); }
    public static async Task<TResult> Run<TResult>(Func<Task<TResult>> function) { await Yield(); return await function(); }

    public static void WaitAll(params Task[] tasks) => WhenAll(tasks).Wait();
    public static void WaitAll(params ReadOnlySpan<Task> tasks) => WhenAll(tasks).Wait();
    public static Task WhenAll(IEnumerable<Task> tasks) => WhenAll(tasks.ToArray());
    public static Task WhenAll(params ReadOnlySpan<Task> tasks) => WhenAll(tasks.ToArray());
    public static Task<TResult[]> WhenAll<TResult>(IEnumerable<Task<TResult>> tasks) => WhenAll(tasks.ToArray());
    public static Task<TResult[]> WhenAll<TResult>(params ReadOnlySpan<Task<TResult>> tasks) => WhenAll(tasks.ToArray());

    public static async Task<TResult[]> WhenAll<TResult>(params Task<TResult>[] tasks)
    {
        await WhenAll((Task[])tasks);
        return Array.ConvertAll(tasks, task => task.value);
    }

    /// Keeps only the first of several exceptions.
    public static async Task WhenAll(params Task[] tasks)
    {
        foreach (Task task in tasks) await FirstOf(new[] { task });
        foreach (Task task in tasks) task.Join();
    }

    public static Task<Task> WhenAny(Task task1, Task task2) => FirstOf([task1, task2]);
    public static Task<Task> WhenAny(IEnumerable<Task> tasks) => FirstOf(tasks);
    public static Task<Task<TResult>> WhenAny<TResult>(Task<TResult> task1, Task<TResult> task2) => FirstOf([task1, task2]);
    public static Task<Task<TResult>> WhenAny<TResult>(IEnumerable<Task<TResult>> tasks) => FirstOf(tasks);

    static Task<T> FirstOf<T>(IEnumerable<T> tasks) where T : Task
    {
        var first = new Task<T>();
        foreach (T task in tasks)
            if (task.IsCompleted) first.TrySet(task);
            else task.Then(() => first.TrySet(task));
        return first;
    }
}

public class Task<TResult> : Task
{
    internal TResult value;

    internal Task() { }
    public TResult Result { get { Wait(); return value; } }
    public new TaskAwaiter<TResult> GetAwaiter() => new(this);
    public new ConfiguredTaskAwaitable<TResult> ConfigureAwait(bool continueOnCapturedContext) => new(this);

    internal bool TrySet(TResult result)
    {
        if (!IsCompleted) value = result;
        return TryFinish(null);
    }
}

public class TaskCompletionSource<TResult>
{
    public Task<TResult> Task { get; } = new();
    public bool TrySetResult(TResult result) => Task.TrySet(result);
    public bool TrySetException(Exception exception) => Task.TryFinish(exception);
    public void SetResult(TResult result) => TaskCompletionSource.Require(TrySetResult(result));
    public void SetException(Exception exception) => TaskCompletionSource.Require(TrySetException(exception));
}

public class TaskCompletionSource
{
    public Task Task { get; } = new();
    public bool TrySetResult() => Task.TryFinish(null);
    public bool TrySetException(Exception exception) => Task.TryFinish(exception);
    public void SetResult() => Require(TrySetResult());
    public void SetException(Exception exception) => Require(TrySetException(exception));

    internal static void Require(bool wasFirst)
    {
        if (!wasFirst) throw new InvalidOperationException("An attempt was made to transition a task to a final state when it had already completed.");
    }
}
