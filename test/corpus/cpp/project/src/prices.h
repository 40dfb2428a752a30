#pragma once

int discount(int price, int percent);
int shipping(int grams);
