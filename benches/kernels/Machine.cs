// A switch in a loop: a small stack machine.
using System;

static class Machine
{
    enum Op : byte { Push, Add, Multiply, Duplicate, Swap, Drop, Decrement, JumpIfPositive, Halt }

    static int Run(byte[] code, int[] stack, int count)
    {
        int top = 0, next = 0;
        stack[0] = count;
        while (true)
        {
            switch ((Op)code[next++])
            {
                case Op.Push: stack[++top] = code[next++]; break;
                case Op.Add: top--; stack[top] += stack[top + 1]; break;
                case Op.Multiply: top--; stack[top] *= stack[top + 1]; break;
                case Op.Duplicate: stack[top + 1] = stack[top]; top++; break;
                case Op.Swap: int upper = stack[top]; stack[top] = stack[top - 1]; stack[top - 1] = upper; break;
                case Op.Drop: top--; break;
                case Op.Decrement: stack[top]--; break;
                case Op.JumpIfPositive: next = stack[top] > 0 ? code[next] : next + 1; break;
                default: return stack[top - 1];
            }
        }
    }

    static void Main(string[] args)
    {
        var loop = new byte[] { 0, 1, 4, 4, 0, 3, 2, 0, 7, 1, 3, 5, 4, 6, 7, 3, 8 };
        int rounds = int.Parse(args[0]), sum = 0;
        for (int i = 0; i < rounds * 20; i++) sum += Run(loop, new int[8], 10000 + i);
        Console.WriteLine(sum);
    }
}
