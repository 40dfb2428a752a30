#include <cassert>

#include "prices.h"

int main() {
  assert(shipping(500) == 400);
  assert(shipping(1500) == 900);
}
