{ Dix's binary ID3: every test is a yes/no question, and a question may compare
  two attributes of one example. }
unit learning;

{$mode objfpc}{$H+}

interface

uses
  tables, trees;

function buildtree(const schema: TSchema; const examples: TExamples): PNode;

implementation

uses
  Math;

const
  { Rounding must not decide between two tests that are equally good. }
  margin = 1e-9;

type
  TCounts = array of Integer;
  TNumbers = array of Double;

  { The best criterion so far, if there is one. }
  TChoice = record
    case found: Boolean of
      True: (criterion: TCriterion; score: Double);
      False: ();
  end;

function class_counts(const schema: TSchema; const examples: TExamples): TCounts;
var
  i: Integer;
begin
  Result := nil;
  SetLength(Result, Length(schema.classes));
  for i := 0 to High(examples) do
    Inc(Result[examples[i].outcome]);
end;

{ The uncertainty about the class of these examples, in bits. }
function entropy(const schema: TSchema;
  const examples: TExamples): Double;
var
  count: Integer;
  share: Double;
begin
  Result := 0;
  for count in class_counts(schema, examples) do
    if count > 0 then  { 0 log 0 is 0 }
    begin
      share := count / Length(examples);
      Result := Result - share * Log2(share);
    end;
end;

{ Part the examples that satisfy the criterion from the others. }
procedure split_examples(const examples: TExamples;
  const criterion: TCriterion; out yes, no: TExamples);
var
  i, yes_count: Integer;
begin
  yes := nil;
  no := nil;
  SetLength(yes, Length(examples));
  SetLength(no, Length(examples));
  yes_count := 0;
  for i := 0 to High(examples) do
    if satisfies(criterion, examples[i]) then
    begin
      yes[yes_count] := examples[i];
      Inc(yes_count);
    end
    else
      no[i - yes_count] := examples[i];
  SetLength(yes, yes_count);
  SetLength(no, Length(examples) - yes_count);
end;

{ Keep the criterion if it leaves less entropy than the best
  so far. The earlier one wins a tie. }
procedure consider(const schema: TSchema;
  const examples: TExamples; const criterion: TCriterion;
  var best: TChoice);
var
  yes, no: TExamples;
  score: Double;
begin
  split_examples(examples, criterion, yes, no);
  if (yes = nil) or (no = nil) then
    Exit;  { it asks nothing, and the recursion would not end }
  score := (Length(yes) * entropy(schema, yes)
    + Length(no) * entropy(schema, no)) / Length(examples);
  if not best.found or (score < best.score - margin) then
  begin
    best.found := True;
    best.criterion := criterion;
    best.score := score;
  end;
end;

{ The values that a continuous attribute has here, rising and without repeats. }
function distinct_numbers(const examples: TExamples; attribute: Integer): TNumbers;
var
  i, place: Integer;
  number: Double;
begin
  Result := nil;
  for i := 0 to High(examples) do
  begin
    number := examples[i].values[attribute].number;
    place := 0;
    while (place < Length(Result)) and (Result[place] < number) do
      Inc(place);
    if (place = Length(Result)) or (Result[place] > number) then
      Insert(number, Result, place);
  end;
end;

{ Floats make the middle of 7.7 and 7.9 a little more than the 7.8 that is meant. }
function midpoint(low, high: Double): Double;
const
  billion: Double = 1e9;
  noise: Double = 1e-15;
var
  short: Double;
begin
  Result := low / 2 + high / 2;
  if Abs(Result) < 1e6 then
  begin
    short := Round(Result * billion) / billion;
    if (Abs(short - Result) < noise * Max(Abs(low), Abs(high)))
      and (low < short) and (short < high) then
      Result := short;
  end;
end;

{ A threshold that is above low, and not above high. }
function threshold(kind: TKind; low, high: Double): TValue;
var
  middle: Double;
begin
  middle := midpoint(low, high);
  if (kind = date) and (Floor64(middle) >= low) then
    middle := Floor64(middle);  { a day, and not its noon }
  if middle > low then
    Result := cts(middle)
  else
    Result := cts(high);
end;

{ The best comparison of one attribute with a constant. }
function choose_single(const schema: TSchema;
  const examples: TExamples): TChoice;
var
  a, i: Integer;
  value: TValue;
  numbers: TNumbers;
begin
  Result.found := False;
  for a := 0 to High(schema.attributes) do
    case schema.attributes[a].kind of
      discrete, binary:
        for value in schema.attributes[a].values do
          consider(schema, examples,
            single_criterion(equal, a, value), Result);
      continuous, date, datetime, time, duration:
        begin
          numbers := distinct_numbers(examples, a);
          for i := 1 to High(numbers) do
          begin
            value := threshold(schema.attributes[a].kind,
              numbers[i - 1], numbers[i]);
            consider(schema, examples,
              single_criterion(less, a, value), Result);
          end;
        end;
      text_kind: ;  { a name says nothing about new examples }
    end;
end;

{ The best comparison of two attributes of one type. }
function choose_pair(const schema: TSchema;
  const examples: TExamples): TChoice;
var
  a, b: Integer;
begin
  Result.found := False;
  for a := 0 to High(schema.attributes) do
    for b := a + 1 to High(schema.attributes) do
      if schema.attributes[a].kind = schema.attributes[b].kind then
      begin
        consider(schema, examples,
          pair_criterion(equal, a, b), Result);
        if schema.attributes[a].kind in numeric_kinds then
        begin
          consider(schema, examples,
            pair_criterion(less, a, b), Result);
          consider(schema, examples,
            pair_criterion(less, b, a), Result);
        end;
      end;
end;

{ The best criterion of all. A single one wins a tie. }
function choose_criteria(const schema: TSchema;
  const examples: TExamples): TChoice;
var
  pair: TChoice;
begin
  Result := choose_single(schema, examples);
  pair := choose_pair(schema, examples);
  if pair.found and (not Result.found
    or (pair.score < Result.score - margin)) then
    Result := pair;
end;

{ The first of the most frequent classes. }
function majority(const counts: TCounts): Integer;
var
  i: Integer;
begin
  Result := 0;
  for i := 1 to High(counts) do
    if counts[i] > counts[Result] then
      Result := i;
end;

{ A tree for at least one example. The caller must free it. }
function buildtree(const schema: TSchema;
  const examples: TExamples): PNode;
var
  counts: TCounts;
  commonest: Integer;
  choice: TChoice;
  yes, no: TExamples;
begin
  counts := class_counts(schema, examples);
  commonest := majority(counts);
  choice.found := False;
  if counts[commonest] < Length(examples) then
    choice := choose_criteria(schema, examples);
  New(Result);
  Result^.is_leaf := not choice.found;
  if choice.found then
  begin
    split_examples(examples, choice.criterion, yes, no);
    Result^.criterion := choice.criterion;
    Result^.yes := buildtree(schema, yes);
    Result^.no := buildtree(schema, no);
  end
  else
  begin
    Result^.outcome := commonest;
    Result^.certainty := counts[commonest] / Length(examples);
  end;
end;

end.
