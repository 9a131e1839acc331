// Properties and small methods on objects: inlining.
using System;

class Account
{
    public long Balance { get; private set; }
    public int Transfers { get; private set; }
    public int Limit { get; set; }
    public bool CanPay(int amount) { return Balance + Limit >= amount; }
    public void Change(int amount) { Balance += amount; Transfers++; }
}

static class Accounts
{
    static void Settle(Account[] accounts, int seed)
    {
        for (int i = 1; i < accounts.Length; i++)
        {
            Account from = accounts[i - 1], to = accounts[i];
            int amount = (seed + i) & 63;
            if (from.CanPay(amount)) { from.Change(-amount); to.Change(amount); }
        }
    }

    static void Main(string[] args)
    {
        var accounts = new Account[500];
        for (int i = 0; i < accounts.Length; i++) accounts[i] = new Account { Limit = 1000 + i };
        int rounds = int.Parse(args[0]);
        for (int i = 0; i < rounds * 3000; i++) Settle(accounts, i);
        long sum = 0;
        foreach (Account account in accounts) sum += account.Balance * 3 + account.Transfers;
        Console.WriteLine(sum);
    }
}
