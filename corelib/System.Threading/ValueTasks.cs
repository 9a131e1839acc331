// ValueTask, and what async iterators are made of. Here a ValueTask always holds a Task.
using System.Threading;
using System.Threading.Tasks;
using System.Threading.Tasks.Sources;

namespace System
{
    public interface IAsyncDisposable { ValueTask DisposeAsync(); }
}

namespace System.Collections.Generic
{
    public interface IAsyncEnumerable<out T> { IAsyncEnumerator<T> GetAsyncEnumerator(CancellationToken cancellationToken = default); }
    public interface IAsyncEnumerator<out T> : IAsyncDisposable { T Current { get; } ValueTask<bool> MoveNextAsync(); }
}

namespace System.Threading
{
    /// Nothing can cancel one.
    public readonly struct CancellationToken
    {
        public static CancellationToken None => default;
        public bool IsCancellationRequested => false;
        public bool Equals(CancellationToken other) => true;
        public void ThrowIfCancellationRequested() { }
    }
}

namespace System.Threading.Tasks
{
    public readonly struct ValueTask(Task task)
    {
        public ValueTask(IValueTaskSource source, short token) : this(Await(source, token)) { }

        public static ValueTask CompletedTask => default;
        public static ValueTask<TResult> FromResult<TResult>(TResult result) => new(result);
        public bool IsCompleted => AsTask().IsCompleted;
        public Task AsTask() => task ?? Task.CompletedTask;
        public ValueTaskAwaiter GetAwaiter() => new(AsTask());

        static async Task Await(IValueTaskSource source, short token)
        {
            var done = new Task();
            source.OnCompleted(_ => done.TryFinish(null), null, token, 0);
            await done;
            source.GetResult(token);
        }
    }

    public readonly struct ValueTask<TResult>(Task<TResult> task)
    {
        public ValueTask(TResult result) : this(Task.FromResult(result)) { }
        public ValueTask(IValueTaskSource<TResult> source, short token) : this(Await(source, token)) { }

        public bool IsCompleted => AsTask().IsCompleted;
        public TResult Result => GetAwaiter().GetResult();
        public Task<TResult> AsTask() => task ?? Task.FromResult<TResult>(default);
        public ValueTaskAwaiter<TResult> GetAwaiter() => new(AsTask());

        static async Task<TResult> Await(IValueTaskSource<TResult> source, short token)
        {
            var done = new Task();
            source.OnCompleted(_ => done.TryFinish(null), null, token, 0);
            await done;
            return source.GetResult(token);
        }
    }
}

namespace System.Threading.Tasks.Sources
{
    public enum ValueTaskSourceStatus { Pending, Succeeded, Faulted, Canceled }
    public enum ValueTaskSourceOnCompletedFlags { None }

    public interface IValueTaskSource
    {
        ValueTaskSourceStatus GetStatus(short token);
        void OnCompleted(Action<object> continuation, object state, short token, ValueTaskSourceOnCompletedFlags flags);
        void GetResult(short token);
    }

    public interface IValueTaskSource<out TResult>
    {
        ValueTaskSourceStatus GetStatus(short token);
        void OnCompleted(Action<object> continuation, object state, short token, ValueTaskSourceOnCompletedFlags flags);
        TResult GetResult(short token);
    }

    public struct ManualResetValueTaskSourceCore<TResult>
    {
        Task<TResult> Current { get => field ??= new(); set; }

        public short Version { get; private set; }
        public void Reset() { Current = null; Version++; }
        public void SetResult(TResult result) => Current.TrySet(result);
        public void SetException(Exception error) => Current.TryFinish(error);
        public TResult GetResult(short token) => Current.GetAwaiter().GetResult();

        public ValueTaskSourceStatus GetStatus(short token) =>
            !Current.IsCompleted ? ValueTaskSourceStatus.Pending : Current.IsFaulted ? ValueTaskSourceStatus.Faulted : ValueTaskSourceStatus.Succeeded;

        public void OnCompleted(Action<object> continuation, object state, short token, ValueTaskSourceOnCompletedFlags flags)
        {
            if (Current.IsCompleted) continuation(state);
            else Current.Then(() => continuation(state));
        }
    }
}
