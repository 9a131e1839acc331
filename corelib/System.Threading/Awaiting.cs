// What `async` and `await` compile to.
using System.Threading.Tasks;

namespace System.Runtime.CompilerServices;

public interface IAsyncStateMachine { void MoveNext(); void SetStateMachine(IAsyncStateMachine stateMachine); }
public interface INotifyCompletion { void OnCompleted(Action continuation); }
public interface ICriticalNotifyCompletion : INotifyCompletion { void UnsafeOnCompleted(Action continuation) => OnCompleted(continuation); }

public readonly struct TaskAwaiter(Task task) : ICriticalNotifyCompletion
{
    public bool IsCompleted => task.IsCompleted;
    public void OnCompleted(Action continuation) => task.Then(continuation);
    public void GetResult() => task.Join();
}

public readonly struct TaskAwaiter<TResult>(Task<TResult> task) : ICriticalNotifyCompletion
{
    public bool IsCompleted => task.IsCompleted;
    public void OnCompleted(Action continuation) => task.Then(continuation);
    public TResult GetResult() { task.Join(); return task.value; }
}

public readonly struct ValueTaskAwaiter(Task task) : ICriticalNotifyCompletion
{
    public bool IsCompleted => task.IsCompleted;
    public void OnCompleted(Action continuation) => task.Then(continuation);
    public void GetResult() => task.Join();
}

public readonly struct ValueTaskAwaiter<TResult>(Task<TResult> task) : ICriticalNotifyCompletion
{
    public bool IsCompleted => task.IsCompleted;
    public void OnCompleted(Action continuation) => task.Then(continuation);
    public TResult GetResult() { task.Join(); return task.value; }
}

public readonly struct ConfiguredTaskAwaitable(Task task)
{
    public ConfiguredTaskAwaiter GetAwaiter() => new(task);

    public readonly struct ConfiguredTaskAwaiter(Task task) : ICriticalNotifyCompletion
    {
        public bool IsCompleted => task.IsCompleted;
        public void OnCompleted(Action continuation) => task.Then(continuation);
        public void GetResult() => task.Join();
    }
}

public readonly struct ConfiguredTaskAwaitable<TResult>(Task<TResult> task)
{
    public ConfiguredTaskAwaiter GetAwaiter() => new(task);

    public readonly struct ConfiguredTaskAwaiter(Task<TResult> task) : ICriticalNotifyCompletion
    {
        public bool IsCompleted => task.IsCompleted;
        public void OnCompleted(Action continuation) => task.Then(continuation);
        public TResult GetResult() { task.Join(); return task.value; }
    }
}

public readonly struct YieldAwaitable
{
    public YieldAwaiter GetAwaiter() => default;

    public readonly struct YieldAwaiter : ICriticalNotifyCompletion
    {
        public bool IsCompleted => false;
        public void OnCompleted(Action continuation) => Scheduler.Post(continuation);
        public void GetResult() { }
    }
}

// Each suspension boxes a new copy of the state machine. The copies share the task, which Create makes.

public struct AsyncTaskMethodBuilder
{
    Task task;

    public static AsyncTaskMethodBuilder Create() => new() { task = new() };
    public Task Task => task;
    public void SetResult() => task.TryFinish(null);
    public void SetException(Exception exception) => task.TryFinish(exception);
    public void SetStateMachine(IAsyncStateMachine stateMachine) { }
    public void Start<TMachine>(ref TMachine stateMachine) where TMachine : IAsyncStateMachine => stateMachine.MoveNext();
    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine stateMachine)
        where TAwaiter : INotifyCompletion where TMachine : IAsyncStateMachine => awaiter.OnCompleted(stateMachine.MoveNext);
    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine stateMachine)
        where TAwaiter : ICriticalNotifyCompletion where TMachine : IAsyncStateMachine => awaiter.UnsafeOnCompleted(stateMachine.MoveNext);
}

public struct AsyncTaskMethodBuilder<TResult>
{
    Task<TResult> task;

    public static AsyncTaskMethodBuilder<TResult> Create() => new() { task = new() };
    public Task<TResult> Task => task;
    public void SetResult(TResult result) => task.TrySet(result);
    public void SetException(Exception exception) => task.TryFinish(exception);
    public void SetStateMachine(IAsyncStateMachine stateMachine) { }
    public void Start<TMachine>(ref TMachine stateMachine) where TMachine : IAsyncStateMachine => stateMachine.MoveNext();
    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine stateMachine)
        where TAwaiter : INotifyCompletion where TMachine : IAsyncStateMachine => awaiter.OnCompleted(stateMachine.MoveNext);
    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine stateMachine)
        where TAwaiter : ICriticalNotifyCompletion where TMachine : IAsyncStateMachine => awaiter.UnsafeOnCompleted(stateMachine.MoveNext);
}

public struct AsyncValueTaskMethodBuilder
{
    Task task;

    public static AsyncValueTaskMethodBuilder Create() => new() { task = new() };
    public ValueTask Task => new(task);
    public void SetResult() => task.TryFinish(null);
    public void SetException(Exception exception) => task.TryFinish(exception);
    public void SetStateMachine(IAsyncStateMachine stateMachine) { }
    public void Start<TMachine>(ref TMachine stateMachine) where TMachine : IAsyncStateMachine => stateMachine.MoveNext();
    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine stateMachine)
        where TAwaiter : INotifyCompletion where TMachine : IAsyncStateMachine => awaiter.OnCompleted(stateMachine.MoveNext);
    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine stateMachine)
        where TAwaiter : ICriticalNotifyCompletion where TMachine : IAsyncStateMachine => awaiter.UnsafeOnCompleted(stateMachine.MoveNext);
}

public struct AsyncValueTaskMethodBuilder<TResult>
{
    Task<TResult> task;

    public static AsyncValueTaskMethodBuilder<TResult> Create() => new() { task = new() };
    public ValueTask<TResult> Task => new(task);
    public void SetResult(TResult result) => task.TrySet(result);
    public void SetException(Exception exception) => task.TryFinish(exception);
    public void SetStateMachine(IAsyncStateMachine stateMachine) { }
    public void Start<TMachine>(ref TMachine stateMachine) where TMachine : IAsyncStateMachine => stateMachine.MoveNext();
    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine stateMachine)
        where TAwaiter : INotifyCompletion where TMachine : IAsyncStateMachine => awaiter.OnCompleted(stateMachine.MoveNext);
    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine stateMachine)
        where TAwaiter : ICriticalNotifyCompletion where TMachine : IAsyncStateMachine => awaiter.UnsafeOnCompleted(stateMachine.MoveNext);
}

public struct AsyncVoidMethodBuilder
{
    public static AsyncVoidMethodBuilder Create() => default;
    public void SetResult() { }
    public void SetException(Exception exception) => Scheduler.Post(() => throw exception);
    public void SetStateMachine(IAsyncStateMachine stateMachine) { }
    public void Start<TMachine>(ref TMachine stateMachine) where TMachine : IAsyncStateMachine => stateMachine.MoveNext();
    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine stateMachine)
        where TAwaiter : INotifyCompletion where TMachine : IAsyncStateMachine => awaiter.OnCompleted(stateMachine.MoveNext);
    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine stateMachine)
        where TAwaiter : ICriticalNotifyCompletion where TMachine : IAsyncStateMachine => awaiter.UnsafeOnCompleted(stateMachine.MoveNext);
}

public struct AsyncIteratorMethodBuilder
{
    public static AsyncIteratorMethodBuilder Create() => default;
    public void Complete() { }
    public void MoveNext<TMachine>(ref TMachine stateMachine) where TMachine : IAsyncStateMachine => stateMachine.MoveNext();
    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine stateMachine)
        where TAwaiter : INotifyCompletion where TMachine : IAsyncStateMachine => awaiter.OnCompleted(stateMachine.MoveNext);
    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine stateMachine)
        where TAwaiter : ICriticalNotifyCompletion where TMachine : IAsyncStateMachine => awaiter.UnsafeOnCompleted(stateMachine.MoveNext);
}
