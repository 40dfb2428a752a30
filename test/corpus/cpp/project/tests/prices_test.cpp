#include <gtest/gtest.h>

#include "prices.h"

TEST(Discount, TakesOffAShare) {
  EXPECT_EQ(discount(200, 25), 150);
}

TEST(Discount, LeavesNothingOfNothing) {
  EXPECT_EQ(discount(0, 25), 0);
}
