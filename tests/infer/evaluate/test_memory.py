"""References, pointers and copies are places in memory."""

from tests.infer.cases import Case, Unknown, cases, dtype_case, flag_case

BOX = "struct Box { DataType d; };"


@cases(
    write_through_a_reference=dtype_case("auto d = B; auto& r = d; r = I32;", "d"),
    const_reference_sees_a_write=dtype_case("auto d = B; const auto& r = d; d = I32;", "r"),
    copy_of_a_reference=dtype_case("auto d = I32; auto& r = d; auto c = r; c = B;", "d"),
    chosen_target=dtype_case(
        "auto a = B, b = B; (flag ? a : b) = I32;", "a", "int32 if `flag`, else bool"
    ),
    pointer_to_a_pointer=dtype_case(
        "auto a = B, b = B; auto* p = &a; auto** q = &p; *q = &b; *p = I32;", "b"
    ),
    pointer_into_an_array=dtype_case("DataType a[] = {B, B}; auto* p = a; *++p = I32;", "a[1]"),
    length_of_an_array=flag_case("int a[] = {4, 5, 6};", "sizeof(a) / sizeof(a[0]) == 3"),
    on_the_heap=dtype_case("auto* p = new DataType(B); auto* q = p; *q = I32;", "*p"),
    returned_reference=flag_case(
        "int a = 1, b = 1; First(a, b) = 0;",
        "a == 0",
        True,
        "int& First(int& a, int& b) { return a; }",
    ),
    two_parameters_for_one_variable=dtype_case(
        "auto d = B;",
        "Both(d, d)",
        before="DataType Both(DataType& a, const DataType& b) { a = I32; return b; }",
    ),
    renamed_capture=dtype_case("auto d = B; [&to = d] { to = I32; }();", "d"),
    copy_of_a_mutable_lambda=flag_case(
        "int k = 0; auto f = [k]() mutable { return ++k; }; auto g = f; f();", "g() == 1"
    ),
    pointer_to_a_member=dtype_case("Box b{B}; auto p = &Box::d; b.*p = I32;", "b.d", before=BOX),
)
def test_references_and_pointers(case):
    case.check()


@cases(
    constructed=dtype_case("Box a{I32}; Box b = a; b.d = B;", "a.d", before=BOX),
    assigned=dtype_case("Box a{I32}, b{B}; b = a; b.d = I64;", "a.d", before=BOX),
    nested=dtype_case(
        "Two a{{I32}}; Two b = a; b.box.d = B;", "a.box.d", before=BOX + "struct Two { Box box; };"
    ),
    with_a_reference_field=dtype_case(
        "auto d = B; View a{d}; View b = a; b.to = I32;",
        "d",
        before="struct View { DataType& to; };",
    ),
    by_its_own_constructor=dtype_case(
        "Odd a; Odd b = a;",
        "b.d",
        before="struct Odd { Odd() : d(B) {} Odd(const Odd&) : d(I32) {} DataType d; };",
    ),
    designated=dtype_case(
        "Two t{.d = I32};", "t.d", before="struct Two { DataType c = B; DataType d = B; };"
    ),
    taken_apart=dtype_case("Box a{B}; auto& [d] = a; d = I32;", "a.d", before=BOX),
    a_meta=dtype_case(
        "DenseTensorMeta a(I32, x.dims()); DenseTensorMeta b(a); b.dtype = B;", "a.dtype"
    ),
    a_reference_to_a_meta_is_none=dtype_case(
        "DenseTensor t; ctx.Alloc<T>(&t); const auto& meta = t.meta(); ctx.Alloc<int>(&t);",
        "meta.dtype",
    ),
)
def test_copies(case):
    case.check()


@cases(
    narrowed=flag_case("uint8_t k = 255; k += 2;", "k == 1"),
    unsigned_wraps=flag_case("unsigned k = 0;", "k - 1 > 5"),
    division_rounds_to_zero=flag_case("int k = -3;", "k / 2 == -1 && k % 2 == -1"),
    fraction=flag_case("double k = 1;", "k / 2 > 0"),
    old_value_of_an_increment=flag_case("int k = 1; int old = k++;", "old == 1 && k == 2"),
    flag_in_arithmetic=flag_case("bool f = flag; f |= true;", "f"),
    joined_strings=flag_case('std::string s = "int"; s += "32";', 's == "int"', False),
    folded_pack=flag_case(
        "",
        "All(true, false)",
        False,
        "template <typename... F> bool All(F... f) { return (f && ...); }",
    ),
)
def test_constants(case):
    case.check()


@cases(
    argument_of_an_undeclared_function=dtype_case("auto d = B; Choose(d);", "d", Unknown()),
    library_function_without_a_model=dtype_case(
        "std::vector<DataType> v{B, I32}; std::rotate(v.begin(), v.begin() + 1, v.end());",
        "v[0]",
        Unknown(),
    ),
    field_behind_a_pointer=dtype_case(
        "auto d = B; Slot s{&d}; Choose(s);", "d", Unknown(), "struct Slot { DataType* d; };"
    ),
    extracted_from_a_stream=flag_case("int k = 0; Stream() >> k;", "k == 0", Unknown()),
    string_behind_an_iterator=flag_case(
        'std::string s = "A"; std::transform(s.begin(), s.end(), s.begin(), ::tolower);',
        's == "A"',
        Unknown(),
    ),
    output_of_assembly=flag_case('int k = 0; asm("mov $1, %0" : "=r"(k));', "k == 0", Unknown()),
    write_through_what_a_call_gave=dtype_case(
        "auto d = B; auto* p = Find(&d); d = I32; *p = I64;", "d", Unknown()
    ),
    holder_acts_after_an_allocation=Case(
        "auto* job = Plan(out); ctx.Alloc<T>(out); job->Run();", Unknown("Run")
    ),
    kept_in_a_global=Case(
        "saved = out; ctx.Alloc<T>(out); Finish();",
        Unknown("stored"),
        "DenseTensor* saved; void Finish() { saved->set_type(DataType::BOOL); }",
    ),
    kept_in_a_static=Case(
        "Note(out); ctx.Alloc<T>(out); Note(nullptr);",
        Unknown(),
        """void Note(DenseTensor* t) {
          static DenseTensor* saved = nullptr;
          if (t) saved = t; else saved->set_type(DataType::BOOL);
        }""",
    ),
    tensor_method_without_a_model=Case("ctx.Alloc<T>(out); out->Morph();", Unknown("Morph")),
)
def test_what_is_not_modelled_is_forgotten(case):
    case.check()


@cases(
    const_argument=dtype_case("const auto d = I32; Choose(d);", "d"),
    certain_write=dtype_case("auto d = B; Choose(&d); d = I32;", "d"),
    allocation=Case("Touch(out); ctx.Alloc<int>(out);", "int32"),
    variable_that_is_not_given=dtype_case("auto d = I32, e = B; Choose(e);", "d"),
)
def test_what_is_still_known(case):
    case.check()
