// Comparing and exchanging the elements of an array, with recursion.
using System;

static class Sorting
{
    static void Swap(int[] values, int i, int j)
    {
        int held = values[i];
        values[i] = values[j];
        values[j] = held;
    }

    static void Insert(int[] values, int low, int high)
    {
        for (int i = low + 1; i <= high; i++)
        {
            int value = values[i], j = i - 1;
            for (; j >= low && values[j] > value; j--) values[j + 1] = values[j];
            values[j + 1] = value;
        }
    }

    static void Sort(int[] values, int low, int high)
    {
        if (high - low < 12) { Insert(values, low, high); return; }
        int pivot = values[(low + high) / 2], i = low, j = high;
        while (i <= j)
        {
            while (values[i] < pivot) i++;
            while (values[j] > pivot) j--;
            if (i <= j) Swap(values, i++, j--);
        }
        Sort(values, low, j);
        Sort(values, i, high);
    }

    static void Main(string[] args)
    {
        var values = new int[100000];
        int seed = 1, sum = 0;
        for (int round = int.Parse(args[0]); round > 0; round--)
        {
            for (int i = 0; i < values.Length; i++)
            {
                seed = seed * 1103515245 + 12345;
                values[i] = (seed >> 8) & 0xFFFFF;
            }
            Sort(values, 0, values.Length - 1);
            sum += values[values.Length / 3];
        }
        Console.WriteLine(sum);
    }
}
