// SPDX-License-Identifier: MIT
// Boost.Compute's radix sort (plain order) and merge sort (custom order), against std::sort.
#define CL_TARGET_OPENCL_VERSION 300
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/container/vector.hpp>

#include <algorithm>
#include <iostream>
#include <vector>

namespace compute = boost::compute;

template <typename T, typename Order> static bool sorts(size_t count, const Order &order)
{
    compute::command_queue queue = compute::system::default_queue();
    std::vector<T> expected(count), sorted(count);
    uint32_t state = 1;

    for (T &value : expected)
        value = static_cast<T>(static_cast<int32_t>(state = state * 1664525 + 1013904223));
    compute::vector<T> values(expected.begin(), expected.end(), queue);
    compute::sort(values.begin(), values.end(), order, queue);
    compute::copy(values.begin(), values.end(), sorted.begin(), queue);
    std::sort(expected.begin(), expected.end());
    return sorted == expected;
}

int main()
try {
    BOOST_COMPUTE_FUNCTION(bool, before, (int a, int b), { return a < b; });
    bool correct = sorts<int>(100003, compute::less<int>()) &&
                   sorts<float>(100003, compute::less<float>()) && sorts<int>(5003, before);

    std::cout << (correct ? "correct" : "wrong") << " on "
              << compute::system::default_device().name() << '\n';
    return correct ? 0 : 1;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
