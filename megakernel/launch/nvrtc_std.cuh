// The part of the standard library that device code uses. NVRTC has no standard headers, and reads this in their place.
#pragma once

namespace std {

using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using size_t = unsigned long;

using ::memcpy;

template <typename Number>
struct numeric_limits;

template <>
struct numeric_limits<float> {
  static constexpr float infinity() { return __builtin_bit_cast(float, 0x7F800000U); }
  static constexpr float min() { return 0x1p-126F; }
  static constexpr float max() { return 0x1.FFFFFEp127F; }
};

template <bool condition, typename IfTrue, typename IfFalse>
struct conditional {
  using type = IfTrue;
};

template <typename IfTrue, typename IfFalse>
struct conditional<false, IfTrue, IfFalse> {
  using type = IfFalse;
};

template <bool condition, typename IfTrue, typename IfFalse>
using conditional_t = typename conditional<condition, IfTrue, IfFalse>::type;

template <typename First, typename Second>
inline constexpr bool is_same_v = false;

template <typename Type>
inline constexpr bool is_same_v<Type, Type> = true;

template <typename First, typename Second>
concept same_as = is_same_v<First, Second>;

template <typename From, typename To>
concept convertible_to = requires(From from) { static_cast<To>(from); };

}  // namespace std
