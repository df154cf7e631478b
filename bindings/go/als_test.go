package recsys_test

import (
	"slices"
	"testing"

	"recsys.invalid/recsys"
)

// A like is an entry of the matrix of visitors by items.
type like struct {
	column     uint32
	confidence float32
}

func blockOf(rows [][]like, factors int) recsys.ALSBlock {
	block := recsys.ALSBlock{Starts: []uint32{0}, Vectors: make([]float32, len(rows)*factors)}
	for _, row := range rows {
		for _, like := range row {
			block.Columns = append(block.Columns, like.column)
			block.Confidences = append(block.Confidences, like.confidence)
		}
		block.Starts = append(block.Starts, uint32(len(block.Columns)))
	}
	return block
}

func TestALSFromItsParts(t *testing.T) {
	engine := shop(t)
	popularity := must(collect(engine.Popularity()))
	var items []string
	for _, row := range popularity {
		items = append(items, row.ID)
	}
	totals := recsys.ALSOptions{Items: int64(len(items)), Options: recsys.Object{"factors": 2, "epochs": 9}, Seed: 1}
	byVisitor, byItem := [][]like{}, make([][]like, len(items))
	for visitor, likes := range must(collect(engine.Likes())) {
		var row []like
		for i, id := range likes.Items {
			item, confidence := slices.Index(items, id), likes.Confidences[i]
			row = append(row, like{uint32(item), confidence})
			byItem[item] = append(byItem[item], like{uint32(visitor), confidence})
			totals.Likes++
			totals.Confidence += float64(confidence)
		}
		byVisitor = append(byVisitor, row)
		totals.Visitors++
	}
	plan := must(recsys.PlanALS(&totals))
	equal(t, []int{plan.Factors, plan.Epochs}, []int{2, 9})

	ofVisitors, ofItems := blockOf(byVisitor, plan.Factors), blockOf(byItem, plan.Factors)
	gram := make([]float32, plan.Factors*plan.Factors)
	ofVisitors.Fixed, ofVisitors.Gram = ofItems.Vectors, gram
	ofItems.Fixed, ofItems.Gram = ofVisitors.Vectors, gram
	check(plan.Solve(recsys.ALSStart, ofItems))
	for range plan.Epochs {
		check(plan.Solve(recsys.ALSVisitors, ofVisitors))
		check(plan.Solve(recsys.ALSItems, ofItems))
	}

	server := empty(t)
	equal(t, must(server.StoreALS(plan, items, ofItems.Vectors, nil)).Model, "als")
	answer := must(server.Recommend(recsys.Request{History: []string{"i0", "i2", "i4", "i6"}, Count: 6}))
	equal(t, slices.Sorted(slices.Values(ids(answer))), []string{"i10", "i12", "i14", "i16", "i18", "i8"})
	check(server.PutPopularity(popularity, 160))
	equal(t, must(server.Describe()).CountedEvents, 160)

	ofItems.Fixed = ofItems.Fixed[:2]
	is(t, plan.Solve(recsys.ALSItems, ofItems), recsys.ErrInvalidArgument)
	is(t, errorOf(server.StoreALS(plan, items, nil, nil)), recsys.ErrInvalidArgument)
}
