#include "prices.h"

int discount(int price, int percent) {
  return price - price * percent / 100;
}

int shipping(int grams) {
  return grams > 1000 ? 900 : 400;
}
