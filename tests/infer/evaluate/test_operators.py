"""A class's own operators, conversions and virtual methods."""

from tests.infer.cases import Unknown, cases, dtype_case, flag_case

FAMILY = """
    struct Base {
      Base() { first = Kind(); }
      virtual DataType Kind() const { return I32; }
      DataType Plain() const { return I32; }
      DataType first;
    };
    struct Child : Base {
      DataType Kind() const override { return I64; }
      DataType Plain() const { return I64; }
    };
"""


def boxed(code, expression, member):
    return dtype_case(code, expression, before=f"struct Box {{ DataType d; {member} }};")


@cases(
    subscript=boxed("Box b{B}; b[0] = I32;", "b.d", "DataType& operator[](int) { return d; }"),
    assignment=boxed("Box b{B}; b = 1;", "b.d", "void operator=(int) { d = I32; }"),
    compound=boxed("Box b{B}; b += 1;", "b.d", "void operator+=(int) { d = I32; }"),
    arrow=boxed("Box b{B}; b->d = I32;", "b.d", "Box* operator->() { return this; }"),
    conversion=boxed("DataType e = Box{I32};", "e", "operator DataType() const { return d; }"),
    chained=boxed(
        "Box b{B}; b.Set(I64).Set(I32);", "b.d", "Box& Set(DataType e) { d = e; return *this; }"
    ),
    free_function=dtype_case(
        "Box b{B}; b << I32;",
        "b.d",
        before="struct Box { DataType d; }; void operator<<(Box& b, DataType d) { b.d = d; }",
    ),
    in_a_test=flag_case(
        "Switch s{false};",
        "s",
        False,
        "struct Switch { bool on; explicit operator bool() const { return on; } };",
    ),
)
def test_operators(case):
    case.check()


@cases(
    virtual=dtype_case("Child c; const Base& b = c;", "b.Kind()", "int64", FAMILY),
    hidden=dtype_case("Child c; const Base& b = c;", "b.Plain()", "int32", FAMILY),
    qualified=dtype_case("Child c;", "c.Base::Kind()", "int32", FAMILY),
    sliced=dtype_case("Base b = Child();", "b.Kind()", "int32", FAMILY),
    in_a_constructor=dtype_case("Child c;", "c.first", "int32", FAMILY),
    of_an_unknown_object=dtype_case("Base* b = Find();", "b->Kind()", Unknown(), FAMILY),
    failed_cast=flag_case("Base b;", "dynamic_cast<Child*>(&b)", False, FAMILY),
)
def test_which_method_is_called(case):
    case.check()
