{ Decision trees, and classifying an example with one. }
unit trees;

{$mode objfpc}{$H+}

interface

uses
  tables;

type
  TRelation = (equal, less);

  { A yes/no question about an attribute, counted from 0. }
  TCriterion = record
    relation: TRelation;
    attribute: Integer;
    case is_pair: Boolean of
      False: (constant: TValue);
      True: (other: Integer);
  end;

  PNode = ^TNode;
  TNode = record
    case is_leaf: Boolean of
      True: (outcome: Integer; certainty: Double);
      False: (criterion: TCriterion; yes, no: PNode);
  end;

function single_criterion(relation: TRelation; attribute: Integer;
  const constant: TValue): TCriterion;
function pair_criterion(relation: TRelation; attribute, other: Integer): TCriterion;
function satisfies(const criterion: TCriterion; const example: TExample): Boolean;
function classify(tree: PNode; const example: TExample): Integer;
procedure free_tree(tree: PNode);

implementation

function single_criterion(relation: TRelation; attribute: Integer;
  const constant: TValue): TCriterion;
begin
  Result.relation := relation;
  Result.attribute := attribute;
  Result.is_pair := False;
  Result.constant := constant;
end;

function pair_criterion(relation: TRelation; attribute, other: Integer): TCriterion;
begin
  Result.relation := relation;
  Result.attribute := attribute;
  Result.is_pair := True;
  Result.other := other;
end;

{ Whether the example answers yes. }
function satisfies(const criterion: TCriterion;
  const example: TExample): Boolean;
var
  left, right: TValue;
begin
  left := example.values[criterion.attribute];
  if criterion.is_pair then
    right := example.values[criterion.other]
  else
    right := criterion.constant;
  case criterion.relation of
    equal: Result := same(left, right);
    less: Result := left.number < right.number;
  end;
end;

{ The class of the leaf that the example reaches. }
function classify(tree: PNode; const example: TExample): Integer;
begin
  while not tree^.is_leaf do
    if satisfies(tree^.criterion, example) then
      tree := tree^.yes
    else
      tree := tree^.no;
  Result := tree^.outcome;
end;

procedure free_tree(tree: PNode);
begin
  if not tree^.is_leaf then
  begin
    free_tree(tree^.yes);
    free_tree(tree^.no);
  end;
  Dispose(tree);
end;

end.
