// An optimised C++ program with templates, overloads and a lambda. Usage: hot ROUNDS
#include <algorithm>
#include <cstdlib>
#include <map>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace shop
{
struct item {
	std::string name;
	double price;
};

template <typename T> static inline T square(T value)
{
	return value * value;
}

__attribute__((noinline)) double total(const std::vector<item> &items)
{
	double sum = 0;

	for (const item &each : items)
		sum = sum / 3 + square(each.price);
	return sum;
}

__attribute__((noinline)) double total(const std::map<int, double> &prices)
{
	double sum = 0;

	for (const auto &each : prices)
		sum = sum / 3 + each.second;
	return sum;
}

__attribute__((noinline)) void order(std::vector<item> &items)
{
	std::sort(items.begin(), items.end(),
		  [](const item &a, const item &b) { return a.price < b.price; });
}
} // namespace shop

int main(int argc, char **argv)
{
	std::minstd_rand chance;
	volatile double sink = 0;

	for (long round = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0; round > 0; round--) {
		std::vector<shop::item> items;
		std::map<int, double> prices;
		std::unordered_map<std::string, int> stock;

		for (int i = 0; i < 1000; i++) {
			items.push_back(
				{ std::to_string(chance()), static_cast<double>(chance()) });
			prices[i]++;
			stock[items.back().name]++;
		}
		shop::order(items);
		for (int i = 0; i < 20; i++) {
			items[i].price += prices[i];
			sink = sink + shop::total(items) + shop::total(prices);
		}
	}
}
