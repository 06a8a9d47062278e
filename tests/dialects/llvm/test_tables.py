"""Poison, undef, memory and attributes, against LLVM's reference. Model-labelled."""

from pathlib import Path

from pair_tables import check_pair, each_pair_of


@each_pair_of(Path(__file__).with_name("poison.ll"))
def test_flags_and_poison(llvm22, path, name):
    check_pair(path, name)


@each_pair_of(Path(__file__).with_name("undef.ll"))
def test_undef_and_freeze(llvm22, path, name):
    check_pair(path, name)


@each_pair_of(Path(__file__).with_name("attributes.ll"))
def test_attributes_of_values(llvm22, path, name):
    check_pair(path, name)


@each_pair_of(Path(__file__).with_name("peepholes.ll"))
def test_peepholes_on_values(llvm22, path, name):
    check_pair(path, name)


@each_pair_of(Path(__file__).with_name("pointers.ll"))
def test_pointers_and_memory(llvm22, path, name):
    check_pair(path, name)


@each_pair_of(Path(__file__).with_name("effects.ll"))
def test_calls_and_what_attributes_promise(llvm22, path, name):
    check_pair(path, name)
