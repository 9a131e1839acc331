// `async` and `await`, in programs whose output does not depend on threads.
Console.WriteLine(await Twice(21));
Console.WriteLine(string.Join(",", await Task.WhenAll(After(30, "slow"), After(1, "fast"))));
try { await Fail(); } catch (InvalidOperationException e) { Console.WriteLine(e.Message); }
try { Fail().Wait(); } catch (AggregateException e) { Console.WriteLine(e.Message); }
Console.WriteLine($"{Task.Run(() => 5).Result} {await Task.Run(() => Twice(4))} {await Quick()} {Twice(1).GetAwaiter().GetResult()} {Task.CompletedTask.IsCompleted}");

var source = new TaskCompletionSource<int>();
Task<int> waiting = Relay(source.Task);
Console.WriteLine(waiting.IsCompleted);
source.SetResult(7);
Console.WriteLine(await waiting.ConfigureAwait(false));
await using (new Connection())
    await foreach (int n in Countdown(3)) Console.Write(n);

static async Task<int> Twice(int x) { await Task.Yield(); return 2 * await Task.FromResult(x); }
static async Task<string> After(int milliseconds, string name) { await Task.Delay(milliseconds); return name; }
static async Task Fail() { try { await Task.Yield(); throw new InvalidOperationException("failed"); } finally { await Task.Delay(1); } }
static async ValueTask<int> Quick() => await Twice(2) + 1;
static async Task<int> Relay(Task<int> task) => await task + 1;
static async IAsyncEnumerable<int> Countdown(int from) { while (from > 0) { await Task.Yield(); yield return from--; } }

class Connection : IAsyncDisposable
{
    public async ValueTask DisposeAsync() { await Task.Yield(); Console.WriteLine(" closed"); }
}
